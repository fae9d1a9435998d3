// Instances with the same code, a constructor with two symbols, and names of great length.
#include <utility>

#define APART __attribute__((noinline))

volatile int sink;

template <class T>
APART void add(T n) {
    sink = static_cast<int>(n);
}

struct Built {
    APART Built();
};
Built::Built() { sink = sink * 3; }

template <int>
struct Tag {};
template <class...>
struct List {};
template <int... Numbers>
List<Tag<Numbers>...> tags(std::integer_sequence<int, Numbers...>);
template <int Count>
using Tags = decltype(tags(std::make_integer_sequence<int, Count>()));

template <class T>
struct Box {
    APART static void visit() { sink = sink + sizeof __PRETTY_FUNCTION__; }
};

int main() {
    add(+sink);
    add(static_cast<unsigned>(sink));
    const Built built;
    Box<int>::visit();
    for (int i = 0; i < 10; i++) Box<Tags<300>>::visit();
    for (int i = 0; i < 100; i++) Box<Tags<6000>>::visit();
    for (int i = 0; i < 1000; i++) Box<Tags<6001>>::visit();
}
