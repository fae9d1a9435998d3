// As shapes.c, with what C++ adds: ranges, iterators, templates, lambdas, destructors and exceptions.
// clang-format off
// NOLINTBEGIN
#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#define SHAPE(name) [[gnu::noinline]] long name(int n)

std::vector<int> values;
long sunk;

[[gnu::noinline]] int mix(int v) { sunk += v; return (v * 31 + 7) & 1023; }
[[gnu::noinline]] int checked(int v) { if (v % 19 == 0) throw std::runtime_error("bad"); return v; }
[[gnu::noinline]] std::vector<int> first(int n) { return {values.begin(), values.begin() + n}; }
struct Guard { int id; ~Guard() { mix(id); } };

SHAPE(over_vector) {
    long s = 0;
    /*R*/ for (int v : first(n)) { /*T*/
        s += v;
    }
    return s;
}
SHAPE(by_reference) {
    std::vector<int> own = first(n + 1);
    /*R*/ for (int& v : own) { /*T*/
        v = v * 3 + 1;
    }
    return own.back();
}
SHAPE(by_index) {
    const std::vector<int> own = first(n);
    long s = 0;
    /*R*/ for (size_t i = 0; i < own.size(); ++i) { /*T*/
        s += own[i] * long(i);
    }
    return s;
}
SHAPE(bounds_checked) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += values.at(size_t(i) * 2);
    }
    return s;
}
SHAPE(by_iterator) {
    long s = 0;
    /*R*/ for (auto it = values.begin(); it != values.begin() + n; ++it) { /*T*/
        s = s * 3 % 1009 + *it;
    }
    return s;
}
SHAPE(reversed) {
    const std::vector<int> own = first(n);
    long s = 0;
    /*R*/ for (auto it = own.rbegin(); it != own.rend(); ++it) { /*T*/
        s = s * 5 % 1013 + *it;
    }
    return s;
}
SHAPE(grows) {
    std::vector<long> out;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        out.push_back(values[i]);
    }
    return long(out.size());
}
SHAPE(over_list) {
    const std::list<int> own(values.begin(), values.begin() + n);
    long s = 0;
    /*R*/ for (int v : own) { /*T*/
        s ^= v;
    }
    return s;
}
SHAPE(over_deque) {
    std::deque<int> own(values.begin(), values.begin() + n * 5);
    long s = 0;
    /*R*/ for (int v : own) { /*T*/
        s += v;
    }
    /*R*/ while (!own.empty()) { /*T*/
        s -= own.front() / 2;
        own.pop_front();
    }
    return s;
}
SHAPE(over_map) {
    std::map<int, int> counts;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        ++counts[values[i] % 11];
    }
    long s = 0;
    /*R*/ for (const auto& [key, count] : counts) { /*T*/
        s += key * count;
    }
    /*R*/ for (auto it = counts.begin(); it != counts.end();) { /*T*/
        it = it->second > 2 ? counts.erase(it) : std::next(it);
    }
    return s + long(counts.size());
}
SHAPE(hash_join) {
    std::unordered_map<int, int> table;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        table.emplace(values[i] % 37, i);
    }
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        const auto found = table.find(i);
        if (found != table.end()) s += found->second;
    }
    return s;
}
SHAPE(strings) {
    std::string all;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        all += std::to_string(values[i]) + ",";
    }
    long s = 0;
    /*R*/ for (char c : all) { /*T*/
        s += c == ',';
    }
    std::string_view rest = all;
    /*R*/ while (!rest.empty()) { /*T*/
        s += rest[0];
        rest.remove_prefix(rest.find(',') + 1);
    }
    std::istringstream stream(all);
    /*R*/ for (std::string field; std::getline(stream, field, ',');) { /*T*/
        s += long(field.size());
    }
    return s;
}
template <class T>
T total(int n) {
    T s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += T(values[i]) / 3;
    }
    return s;
}
SHAPE(instances) { return total<long>(n) + long(total<double>(n)) + total<short>(n); }
template <class Work>
void times(int n, Work work) {
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        work(i);
    }
}
SHAPE(lambdas) {
    long s = 0;
    times(n, [&](int i) { s += values[i]; });
    times(n / 2, [&](int i) { s ^= mix(i); });
    times(n / 3, [&](int i) {
        /*R*/ for (int j = 0; j <= i; ++j) { /*T*/
            s = (s + values[j]) * 3 % 1009;
        }
    });
    return s;
}
SHAPE(in_an_algorithm) {
    std::vector<int> own = first(n);
    std::transform(own.begin(), own.end(), own.begin(), [](int v) {
        int digits = 0;
        /*R*/ do { /*T*/
            digits += v % 10;
            v /= 10;
        } while (v != 0);
        return digits;
    });
    return own.empty() ? 0 : own.back();
}
SHAPE(around_an_algorithm) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += std::count(values.begin(), values.begin() + i, values[i] / 2);
    }
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += std::find(values.begin(), values.end(), values[i]) - values.begin();
    }
    return s;
}
SHAPE(permutations) {
    std::array<int, 4> order{n % 4, 1, 2, 3};
    long s = 0;
    /*R*/ do { /*T*/
        s += order[0] * 3 + order[3];
    } while (std::next_permutation(order.begin(), order.end()));
    return s;
}
struct Shape { virtual ~Shape() = default; virtual int area() const = 0; };
struct Square : Shape { int side = 3; int area() const override { return side * side; } };
struct Line : Shape { int area() const override { return 0; } };
SHAPE(virtual_calls) {
    std::vector<std::unique_ptr<Shape>> all;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (values[i] & 1) all.push_back(std::make_unique<Square>()); else all.push_back(std::make_unique<Line>());
    }
    long s = 0;
    /*R*/ for (const auto& shape : all) { /*T*/
        s += shape->area();
    }
    return s;
}
SHAPE(through_function) {
    const std::function<int(int)> work = n & 1 ? mix : checked;
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += work(i * 19 + 1);
    }
    return s;
}
SHAPE(destructors) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        const Guard guard{i};
        if (values[i] % 5 == 0) continue;
        if (values[i] % 23 == 0) break;
        s += i;
    }
    return s;
}
SHAPE(caught_outside) {
    long s = 0;
    try {
        /*R*/ for (int i = 0; i < n; ++i) { /*T*/
            s += checked(values[i]);
        }
    } catch (const std::exception&) {
        s = -s;
    }
    return s;
}
SHAPE(caught_inside) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        try {
            s += checked(values[i]);
        } catch (const std::exception&) {
            s -= 1;
        }
    }
    return s;
}
SHAPE(passes_through) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        s += checked(values[i]);
    }
    return s;
}
SHAPE(cleans_up) {
    const Guard outer{n};
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        const Guard inner{i};
        s += checked(values[i]);
    }
    return s;
}
SHAPE(throws_itself) {
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        if (values[i] % 19 == 0) throw std::logic_error("here");
    }
    return n;
}
SHAPE(out_of_two) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        /*R*/ for (int j = 0; j < i; ++j) { /*T*/
            s += checked(i * j + 1);
        }
    }
    return s;
}
SHAPE(out_of_one) {
    long s = 0;
    /*R*/ for (int i = 0; i < n; ++i) { /*T*/
        try {
            /*R*/ for (int j = 0; j < i; ++j) { /*T*/
                s += checked(i + j);
            }
        } catch (...) {
            s += 1000;
        }
    }
    return s;
}
SHAPE(retries) {
    /*R*/ while (true) { /*T*/
        try {
            return checked(n / 4 * 19 + mix(n) / 512 * (n & 1) + n / 38);
        } catch (const std::runtime_error&) {
            ++n;
        }
    }
}
struct Matrix {
    int side;
    std::vector<double> cells;
    explicit Matrix(int n) : side(n), cells(size_t(n * n)) {
        /*R*/ for (int i = 0; i < n * n; ++i) { /*T*/
            cells[i] = values[i % 200] % 7;
        }
    }
    double& at(int i, int j) { return cells[size_t(i * side + j)]; }
};
SHAPE(multiply) {
    Matrix p(n / 3), q(n / 3), r(n / 3);
    /*R*/ for (int i = 0; i < r.side; ++i) { /*T*/
        /*R*/ for (int k = 0; k < r.side; ++k) { /*T*/
            /*R*/ for (int j = 0; j < r.side; ++j) { /*T*/
                r.at(i, j) += p.at(i, k) * q.at(k, j);
            }
        }
    }
    return r.cells.empty() ? 0 : long(r.cells.back());
}
SHAPE(jagged) {
    std::vector<std::vector<int>> rows;
    /*R*/ while (int(rows.size()) < n) { /*T*/
        rows.push_back(first(int(rows.size()) % 9));
    }
    long s = 0;
    /*R*/ for (const auto& row : rows) { /*T*/
        /*R*/ for (int v : row) { /*T*/
            s += v;
        }
    }
    return s;
}
struct Counter {
    int at;
    int operator*() const { return at; }
    void operator++() { at += 2; }
    bool operator!=(const Counter& end) const { return at < end.at; }
    Counter begin() const { return {0}; }
    Counter end() const { return *this; }
};
SHAPE(own_range) {
    long s = 0;
    /*R*/ for (int i : Counter{n}) { /*T*/
        s = s * 7 % 1009 + values[i];
    }
    return s;
}
inline bool step(int& state) { state = state * 5 % 83; return state % 9 != 1; }
SHAPE(all_in_the_condition) {
    int state = n + 1;
    /*R*/ while (step(state)) { /*T*/
    }
    return state;
}
SHAPE(bits) {
    std::vector<bool> sieve(size_t(n) + 2, true);
    /*R*/ for (size_t i = 2; i < sieve.size(); ++i) { /*T*/
        if (!sieve[i]) continue;
        /*R*/ for (size_t j = i * i; j < sieve.size(); j += i) { /*T*/
            sieve[j] = false;
        }
    }
    return std::count(sieve.begin(), sieve.end(), true);
}

int main() {
    long (*const shapes[])(int) = {
        over_vector, by_reference, by_index, bounds_checked, by_iterator, reversed, grows, over_list, over_deque,
        over_map, hash_join, strings, instances, lambdas, in_an_algorithm, around_an_algorithm, permutations,
        virtual_calls, through_function, destructors, caught_outside, caught_inside, passes_through, cleans_up,
        throws_itself, out_of_two, out_of_one, retries, multiply, jagged, own_range, all_in_the_condition, bits};
    /*R*/ for (unsigned seed = 12345; values.size() < 256; seed = seed * 1103515245 + 12345) { /*T*/
        values.push_back(int(seed >> 16 & 1023) + 1);
    }
    /*R*/ for (auto shape : shapes) { /*T*/
        /*R*/ for (int n = 0; n <= 40; ++n) { /*T*/
            try {
                std::printf("%ld ", shape(n));
            } catch (const std::exception& error) {
                std::printf("%s ", error.what());
            }
        }
        std::printf("%ld\n", sunk);
    }
}
// NOLINTEND
