// Loops whose machine code misleads. Each must be counted right or refused. The marks are those of shapes.c.
// clang-format off
// NOLINTBEGIN
#include <math.h>
#include <stdio.h>

#define KEPT __attribute__((noinline))
#define SWAP(x, y) { int t = x; x = y; y = t; }

int a[1000];
double reals[1000];
float left[64][64], right[64][64];
struct { double x, y, dx, dy, mass; } bodies[100];
volatile long sunk;

KEPT void note(int i) { sunk += i; }

// GCC has one `++low` for both loops.
KEPT int partition(int low, int high, int pivot) {
    int less = low, more = high;
    /*R*/ while (1) { /*T*/
        /*R*/ while (1) { /*T*/
            if (low > high) break;
            int n = a[low] - pivot;
            if (n == 0) { SWAP(a[low], a[less]); ++less; ++low; continue; }
            if (n > 0) break;
            ++low;
        }
        while (1) {
            if (low > high) break;
            int n = a[high] - pivot;
            if (n == 0) { SWAP(a[high], a[more]); --more; --high; continue; }
            if (n < 0) break;
            --high;
        }
        if (low > high) break;
        SWAP(a[low], a[high]); ++low; --high;
    }
    return less + more + low;
}

// The test for no trips leads into the middle of the switch.
struct stream { unsigned long left; const unsigned char* at; };
struct lexer { int current; struct stream* stream; };
KEPT int refill(struct stream* stream) { stream->left = 0; return sunk < 0 ? 0 : -1; }
#define NEXT(l) (l->current = l->stream->left-- > 0 ? *l->stream->at++ : refill(l->stream))
KEPT void new_line(struct lexer* l) { NEXT(l); }
KEPT int token(struct lexer* l) {
    for (;;) {
        switch (l->current) {
        case '\n': case '\r':
            new_line(l);
            break;
        case ' ': case '\f': case '\t': case '\v':
            NEXT(l);
            break;
        case '-':
            NEXT(l);
            if (l->current != '-') return '-';
            NEXT(l);
            if (l->current == '[') {
                new_line(l);
                if (sunk == 2) { new_line(l); break; }
            }
            /*R*/ while (l->current != '\n' && l->current != '\r' && l->current != -1) { /*T*/ /* comment */
                NEXT(l);
            }
            break;
        case '[': NEXT(l); return 1;
        case '=': NEXT(l); note(2); return 2;
        case '<': NEXT(l); note(3); return 3;
        case '>': NEXT(l); note(4); return 4;
        case '/': NEXT(l); note(5); return 5;
        case '~': NEXT(l); note(6); return 6;
        case ':': NEXT(l); note(7); return 7;
        case '"': case '\'': NEXT(l); note(8); return 8;
        case '.': NEXT(l); note(9); return 9;
        case '0': case '1': case '2': case '3': case '4': NEXT(l); return 10;
        case -1: return 0;
        default: NEXT(l); return 11;
        }
    }
}

// Registers are spilled around a call that is seldom made.
KEPT double roots(int n, double mean) {
    double sum = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/ /* roots */
        sum += sqrt(reals[i] - mean);
    }
    return sum;
}

KEPT void adds_columns(void) {
    /*R*/ for (int j = 0; j < 64; ++j) { /*T*/
        /*R*/ for (int i = 0; i < 64; ++i) { /*T*/
            left[i][j] += right[i][j];
        }
    }
}
KEPT void copies_columns(int n) {
    for (int j = 0; j < 64; ++j) {
        /*R*/ for (int i = 0; i < n; ++i) { /*T*/
            left[i][j] = right[i][j];
        }
    }
}
KEPT void four_columns(void) {
    for (int j = 0; j < 4; ++j) {
        /*R*/ for (int i = 0; i < 64; ++i) { /*T*/
            left[i][j] += right[i][j];
        }
    }
}
// Its vectors leave gaps too, but their lanes are its own.
KEPT void moves_bodies(int steps, int n) {
    for (int step = 0; step < steps; ++step) {
        /*R*/ for (int i = 0; i < n; ++i) { /*T*/ /* bodies */
            bodies[i].x += bodies[i].dx;
            bodies[i].y += bodies[i].dy;
        }
    }
}

KEPT void retries(int n) {
    int tries = 0;
again:
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        note(i);
        if (i == 5 && tries++ < 3) goto again;
    }
}
KEPT void retries_after_work(int n) {
    int tries = 0;
again:
    sunk = tries;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        note(i);
        if (i == 5 && tries++ < 3) goto again;
    }
}
KEPT void retries_from_both(int n) {
    int tries = 0;
again:
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        note(i);
        if (i == 5 && tries++ < 3) goto again;
    }
    if (tries++ < 6) goto again;
}

// GCC goes on in a second copy once a call needs a frame.
struct item { struct item* next; char marks; } *last, *items[9];
KEPT static void mark(struct item* at) {
    at->marks = 0;
    if (at->next && at->next->marks) { mark(at->next); last = at; }
}
KEPT void marks_some(void) {
    /*R*/ for (int i = 0; i < 9; ++i) { /*T*/
        if (items[i] && (items[i]->marks & 24)) mark(items[i]);
    }
}

int main(int argc, char** argv) {
    static const unsigned char text[] = "a = 1 \n b . 2 -- remark\n c < 3 \n";
    struct stream stream = {sizeof text - 1, text};
    struct lexer lexer = {' ', &stream};
    unsigned seed = 1;
    for (int i = 0; i < 1000; ++i) a[i] = (seed = seed * 1103515245 + 12345) >> 16 & 7;
    while (token(&lexer) != 0) continue;
    adds_columns();
    copies_columns(argc * 64);
    four_columns();
    moves_bodies(argc * 5, argc * 100);
    retries(argc * 64);
    retries_after_work(argc * 64);
    retries_from_both(argc * 64);
    items[3] = &(struct item){NULL, 8};
    marks_some();
    printf("%d %g\n", partition(argc - 1, argc + 998, argc + 3), roots(argc * 1000, -argc));
    return 0;
}
// NOLINTEND
