/* Adds up orders by customer, and prints the best customer. It is slower than it should be:
 * docs/guides/tutorial.md finds out why.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Each step stays a function of its own, as it would in a program of several files. */
#define STEP __attribute__((noinline))

enum { kCustomers = 20000, kSlots = 65536, kDefaultOrders = 1000000 };

struct sale {
    uint64_t customer; /* 0 in an empty slot */
    uint64_t cents;
};

static struct sale totals[kSlots];

STEP void make_orders(struct sale* orders, size_t count) {
    uint64_t random = 1;
    for (size_t i = 0; i < count; ++i) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        orders[i].customer = (1 + (random >> 33) % kCustomers) << 10; /* the low bits are kept for flags */
        orders[i].cents = (random >> 20) % 10000;
    }
}

static struct sale* find(uint64_t customer) {
    size_t slot = customer % kSlots;
    while (totals[slot].customer != customer && totals[slot].customer != 0) slot = (slot + 1) % kSlots;
    return &totals[slot];
}

STEP void add_up(const struct sale* orders, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        struct sale* total = find(orders[i].customer);
        total->customer = orders[i].customer;
        total->cents += orders[i].cents;
    }
}

STEP void print_best(void) {
    const struct sale* best = totals;
    for (size_t slot = 0; slot < kSlots; ++slot) {
        if (totals[slot].cents > best->cents) best = &totals[slot];
    }
    printf("customer %" PRIu64 " spent %" PRIu64 " cents\n", best->customer, best->cents);
}

int main(int argc, char** argv) {
    char* rest = "";
    const long count = argc > 1 ? strtol(argv[1], &rest, 10) : kDefaultOrders;
    if (argc > 2 || *rest || count < 1) {
        fputs("usage: orders [how many, at least 1]\n", stderr);
        return 2;
    }
    struct sale* orders = calloc((size_t)count, sizeof *orders);
    if (!orders) {
        perror("orders");
        return 1;
    }
    make_orders(orders, (size_t)count);
    add_up(orders, (size_t)count);
    print_best();
    free(orders);
    return 0;
}
