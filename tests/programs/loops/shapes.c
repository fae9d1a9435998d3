// Loops of many shapes. /*R*/ marks where a run begins, and the next /*T*/ where each of its trips does: the
// test turns them into counters in a second build.
// clang-format off
// NOLINTBEGIN
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHAPE(name) __attribute__((noinline)) long name(int n)
enum { SIZE = 256, SIDE = 48 };

int a[SIZE], b[SIZE], c[SIZE];
unsigned char bytes[SIZE];
short shorts[SIZE];
double x[SIZE], y[SIZE];
float grid[SIDE][SIDE];
char text[SIZE];
struct node { struct node* next; int value; } nodes[SIZE];
int flag;
long sunk;

__attribute__((noinline)) int mix(int v) { sunk += v; return (v * 31 + 7) & 1023; }
__attribute__((noinline)) static int triple(int v) { return 3 * v + 1; }

SHAPE(sum) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += a[i];
    }
    return s;
}
SHAPE(one_line) { long s = 0; /*R*/ for (int i = 0; i < n; ++i) { /*T*/ s += a[i] * b[i]; } return s; }
SHAPE(backwards) {
    long s = 1;
    /*R*/ for (int i = n - 1; i >= 0; --i) { /*T*/
        s = (s * 3 + a[i]) % 1000003;
    }
    return s;
}
SHAPE(stride) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; i += 3) { /*T*/
        s ^= b[i] << (i & 7);
    }
    return s;
}
SHAPE(add_arrays) {
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        c[i] = a[i] + b[i];
    }
    return c[n / 2];
}
__attribute__((noinline)) void scale(double* to, const double* from, int n) {
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        to[i] = 0.5 * from[i] + 1;
    }
}
SHAPE(may_alias) { scale(y, x, n); scale(y + 1, y, n); return (long)y[n / 2]; }
SHAPE(dot) {
    double s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += x[i] * x[i + 1];
    }
    return (long)s;
}
SHAPE(narrow) {
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        bytes[i] = (unsigned char)(bytes[i] * 3 + 1);
    }
    return bytes[n / 2];
}
SHAPE(widen) {
    int s = 0;
    /*R*/ for (unsigned i = 0; i != (unsigned)n; ++i) { /*T*/
        s += shorts[i] * bytes[i];
    }
    return s;
}
SHAPE(largest) {
    int most = a[0];
    /*R*/ for (int i = 1; i < n; ++i) { /*T*/
        if (a[i] > most) most = a[i];
    }
    return most;
}
SHAPE(count_down) {
    long s = 0;
    /*R*/ while (n--) { /*T*/
        s = s * 7 % 1009 + b[n];
    }
    return s;
}
SHAPE(chase) {
    long s = 0;
    /*R*/ for (struct node* p = &nodes[n]; p; p = p->next) { /*T*/
        s += p->value;
    }
    return s;
}
SHAPE(scan_text) {
    const char* p = text + n;
    unsigned long h = 5381;
    /*R*/ while (*p != ' ') { /*T*/
        h = h * 33 + (unsigned)*p++;
    }
    return (long)(h % 99991);
}
SHAPE(at_least_once) {
    long s = 0;
    /*R*/ do { /*T*/
        s += n % 3;
        n /= 3;
    } while (n);
    return s;
}
SHAPE(do_with_call) {
    /*R*/ do { /*T*/
        n = mix(n) / 3;
    } while (n & 1);
    return n;
}
SHAPE(forever) {
    int i = 0;
    /*R*/ for (;;) { /*T*/
        sunk += a[i];
        if (++i > n) break;
        sunk ^= b[i];
    }
    return i;
}
SHAPE(while_true) {
    unsigned v = (unsigned)n + 1;
    long steps = 0;
    /*R*/ while (1) { /*T*/
        if (v == 1) return steps;
        v = v & 1 ? 3 * v + 1 : v / 2;
        ++steps;
    }
}
SHAPE(find) {
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (a[i] % 13 == 5) return i;
    }
    return -1;
}
SHAPE(break_with_work) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += b[i];
        if (b[i] % 17 == 3) {
            s += mix(i);
            break;
        }
    }
    return s;
}
SHAPE(skip_some) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (a[i] & 1) continue;
        if (b[i] & 2) continue;
        s += mix(a[i]);
    }
    return s;
}
SHAPE(many_exits) {
    int i = 0;
    /*R*/ for (; i < n; ++i) { /*T*/
        if (a[i] % 29 == 1) goto first;
        if (b[i] % 31 == 2) goto second;
        if (a[i] == b[i]) break;
    }
    return i;
first:
    return mix(i);
second:
    return -mix(i + 1);
}
SHAPE(calls) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += mix(i);
    }
    return s;
}
SHAPE(local_calls) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += triple(a[i]);
    }
    return s;
}
SHAPE(call_in_condition) {
    int i = 0;
    /*R*/ while (mix(i + n) % 5 != 0) { /*T*/
        ++i;
    }
    return i;
}
SHAPE(unswitched) {
    long s = 0;
    const int mode = n & 1;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (mode) {
            s += a[i];
        } else {
            s -= b[i] * 3;
        }
    }
    return s;
}
SHAPE(first_is_special) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (i == 0) s = mix(n);
        s += a[i] * s % 7;
    }
    return s;
}
SHAPE(split_in_two) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (i < flag + 9) {
            s = s * 3 % 101 + a[i];
        } else {
            s = s * 5 % 103 + b[i];
        }
    }
    return s;
}
SHAPE(switch_inside) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        switch (a[i] & 7) {
        case 0: s += mix(i); break;
        case 1: s ^= 5; break;
        case 2: s -= b[i]; continue;
        case 3: s *= 3; break;
        case 4: s >>= 1; break;
        case 5: if (i > 30) return s; break;
        default: ++s;
        }
        s %= 10007;
    }
    return s;
}
SHAPE(loops_in_cases) {
    long s = 0;
    switch (n % 6) {
    case 0:
        /*R*/ for (int i = 0; i < n; ++i) { /*T*/ s = s * 3 % 1009 + a[i]; }
        break;
    case 1:
        /*R*/ for (int i = 0; i < n; ++i) { /*T*/ s += mix(b[i]); }
        break;
    case 2:
        /*R*/ do { /*T*/ s += mix(n); } while (--n > 0);
        break;
    case 3: s = mix(3); break;
    case 4: s = mix(n) + 1; break;
    default: s = -mix(n);
    }
    return s;
}
SHAPE(nested) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        /*R*/ for (int j = 0; j < i; ++j) { /*T*/
            s += a[i] ^ b[j];
        }
    }
    return s;
}
SHAPE(three_deep) {
    long s = 0;
    /*R*/ for (int i = 0; i < n / 8; ++i) { /*T*/
        /*R*/ for (int j = 0; j < n / 4; ++j) { /*T*/
            /*R*/ for (int k = 0; k < j; ++k) { /*T*/
                s = (s + a[i + k] * b[j]) % 100003;
            }
            s += mix(j);
        }
    }
    return s;
}
SHAPE(rows) {
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        /*R*/ for (int j = 0; j < n; ++j) { /*T*/
            grid[i][j] = grid[i][j] * 0.5f + (float)a[j];
        }
    }
    return (long)grid[n / 2][n / 3];
}
SHAPE(out_of_both) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        /*R*/ for (int j = 0; j < n; ++j) { /*T*/
            if ((a[i] + b[j]) % 97 == 0) goto done;
            s += j;
        }
    }
done:
    return s;
}
SHAPE(on_to_the_next) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        /*R*/ for (int j = 2; j * j <= i; ++j) { /*T*/
            if (i % j == 0) goto next;
        }
        s += i;
    next:;
    }
    return s;
}
SHAPE(insertion_sort) {
    memcpy(c, a, sizeof c);
    /*R*/ for (int i = 1; i < n; ++i) { /*T*/
        const int v = c[i];
        int j = i;
        /*R*/ while (j > 0 && c[j - 1] > v) { /*T*/
            c[j] = c[j - 1];
            --j;
        }
        c[j] = v;
    }
    return c[n / 2];
}
SHAPE(words) {
    const char* p = text;
    long count = 0;
    /*R*/ while (count < n) { /*T*/
        /*R*/ while (*p == ' ') { /*T*/
            ++p;
        }
        /*R*/ while (*p != ' ') { /*T*/
            ++p;
        }
        ++count;
    }
    return p - text;
}
SHAPE(shared_header) {
    int i = 0;
    long s = 0;
    /*R*/ do { /*T*/
        /*R*/ do { /*T*/
            s += a[i++];
        } while (a[i] & 1);
        s += mix(i);
    } while (i < n);
    return s;
}
SHAPE(one_after_another) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        c[i] = a[i] * 3;
    }
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += c[i] ^ b[i];
    }
    /*R*/ while (s > 10) { /*T*/
        s /= 3;
    }
    return s;
}
SHAPE(twice) {
    long s = 0;
    for (int round = 0; round < 2; ++round) {
        /*R*/ for (int i = 0; i < n; ++i) { /*T*/
            s = (s * 3 + a[i]) % 1009;
        }
    }
    return s;
}
static inline long checksum(const int* values, int n) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s = (s << 1 ^ values[i]) & 0xffff;
    }
    return s;
}
SHAPE(inlined_thrice) { return checksum(a, n) + checksum(b, n / 2) + checksum(a + 3, n + 1); }
SHAPE(inlined_in_loop) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += checksum(b + i, i & 7);
    }
    return s;
}
SHAPE(binary_search) {
    int low = 0, high = SIZE;
    /*R*/ while (low < high) { /*T*/
        const int middle = (low + high) / 2;
        if (nodes[middle].value < n * 5) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
__attribute__((noinline)) unsigned gcd(unsigned p, unsigned q) {
    /*R*/ while (q) { /*T*/
        const unsigned r = p % q;
        p = q;
        q = r;
    }
    return p;
}
SHAPE(euclid) { return gcd(5040, (unsigned)n); }
__attribute__((noinline)) void climb(volatile int* p) {
    /*R*/ do { /*T*/
        ++*p;
    } while (*p & 7);
}
SHAPE(at_the_entry) { climb(&n); return n; }
SHAPE(by_goto) {
    long s = 0;
    /*R*/ again: /*T*/
    s += mix(n);
    if (--n > 0) goto again;
    return s;
}
SHAPE(with_a_flag) {
    int done = 0, i = 0;
    /*R*/ while (!done) { /*T*/
        if (mix(n + i++) % 7 == 0) done = 1;
    }
    return i;
}
SHAPE(long_header) {
    long s = 0;
    /*R*/ for (int i = 0, j = n;
         i < j;
         ++i, --j) { /*T*/
        s += a[i] - b[j];
    }
    return s;
}
SHAPE(recursive) {
    long s = 1;
    if (n > 9) return recursive(n % 7);
    if (n < 1) return 1;
    /*R*/ for (int i = 0; i < n; i += 2) { /*T*/
        s += mix((int)recursive(i));
    }
    return s;
}
SHAPE(variable_frame) {
    long s = 0;
    /*R*/ for (int i = 1; i <= n; ++i) { /*T*/
        volatile char room[i];
        room[i - 1] = (char)i;
        s += mix(room[i - 1]);
    }
    return s;
}
SHAPE(aligned_frame) {
    _Alignas(64) volatile int aligned[16] = {0};
    volatile char room[n + 1];
    room[n] = 1;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        aligned[i & 15] += mix(i);
    }
    return aligned[3] + room[n];
}
SHAPE(in_the_red_zone) {
    volatile int kept[24];
    /*R*/ for (int i = 0; i < 24; i += 1 + (n & 1)) { /*T*/
        kept[i] = i + n;
    }
    return kept[0] + kept[22];
}
SHAPE(long_doubles) {
    long double s = 1;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s = s * 1.01L + x[i];
    }
    return (long)s;
}
SHAPE(rarely_fails) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (__builtin_expect(a[i] < 0, 0)) abort();
        if (__builtin_expect(a[i] % 23 == 0, 0)) s += snprintf(NULL, 0, "%d", a[i]);
        s += b[i];
    }
    return s;
}
SHAPE(threaded_code) {
    static void* const steps[] = {&&add, &&scan, &&flip, &&stop};
    long s = 0;
    int at = 0;
    goto *steps[a[at] % 3];
add:
    s += b[at];
    goto *steps[++at > n ? 3 : a[at] % 3];
scan:
    /*R*/ for (int i = 0; i < at; ++i) { /*T*/
        s = s * 3 % 1009 + a[i];
    }
    goto *steps[++at > n ? 3 : a[at] % 3];
flip:
    s = -s;
    goto *steps[++at > n ? 3 : a[at] % 3];
stop:
    return s;
}
SHAPE(then_tail_call) {
    int s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s = s * 3 % 101 + a[i];
    }
    return calls(s & 7);
}
static jmp_buf recovery;
SHAPE(jumps_from_the_body) {
    if (setjmp(recovery)) return -1;
    /*R*/ for (volatile int i = 0; i < n; ++i) { /*T*/
        if (a[i] % 11 == 0) longjmp(recovery, 1);
    }
    return 0;
}
__attribute__((noinline)) void may_jump(int v) { if (v % 11 == 0) longjmp(recovery, 1); }
SHAPE(jumps_from_a_callee) {
    if (setjmp(recovery)) return -1;
    /*R*/ for (volatile int i = 0; i < n; ++i) { /*T*/
        may_jump(b[i]);
    }
    return 0;
}

// An argument omits the last three, where probes add more than is taken off (docs/reference/hooking.md).
int main(int argc, char** argv) {
    long (*const shapes[])(int) = {
        sum, one_line, backwards, stride, add_arrays, may_alias, dot, narrow, widen, largest, count_down, chase,
        scan_text, at_least_once, do_with_call, forever, while_true, find, break_with_work, skip_some, many_exits,
        calls, local_calls, call_in_condition, unswitched, first_is_special, split_in_two, switch_inside,
        loops_in_cases, nested, three_deep, rows, out_of_both, on_to_the_next, insertion_sort, words, shared_header,
        one_after_another, twice, inlined_thrice, inlined_in_loop, binary_search, euclid, at_the_entry, by_goto,
        with_a_flag, long_header, recursive, variable_frame, in_the_red_zone, long_doubles,
        rarely_fails, threaded_code, then_tail_call, aligned_frame, jumps_from_the_body, jumps_from_a_callee};
    unsigned seed = 12345;
    /*R*/ for (int i = 0; i < SIZE; ++i) { /*T*/
        seed = seed * 1103515245 + 12345;
        a[i] = (int)(seed >> 16 & 1023);
        b[i] = (int)(seed >> 6 & 511);
        bytes[i] = (unsigned char)(seed >> 9);
        shorts[i] = (short)(seed >> 20);
        x[i] = a[i] / 7.0;
        text[i] = i % 5 == 4 || i % 7 == 0 ? ' ' : (char)('a' + i % 26);
        nodes[i] = (struct node){i > 0 ? &nodes[i - 1] : NULL, i * 2};
    }
    /*R*/ for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes - (argc > 1 ? 3 : 0); ++shape) { /*T*/
        /*R*/ for (int n = 0; n <= 40; ++n) { /*T*/
            printf("%ld ", shapes[shape](n));
        }
        printf("%ld\n", sunk);
    }
    return 0;
}
// NOLINTEND
