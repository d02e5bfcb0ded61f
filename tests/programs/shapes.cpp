// C++ that probes must leave valid: constant evaluation, templates, lambdas and exceptions.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace shop {
constexpr int factorial(int n)
{
    if (n < 2 || n > 9)
        return 1;
    return n * factorial(n - 1);
}
static_assert(factorial(3) == 6);

template <typename T> T twice(T value)
{
    if constexpr (sizeof(T) > 4)
        return value + value;
    else
        return value * 2;
}

struct Cart {
    std::vector<int> items;
    explicit Cart(int n) : items(n > 0 ? n : 0, 1) {}
    int total() const
    {
        int sum = 0;
        for (int item : items)
            sum += item;
        if (sum > 5)
            throw std::range_error("heavy");
        return sum;
    }
};
} // namespace shop

static const std::string greeting = R"(#"hello)";

int main(int, char **words)
{
    auto cart = std::make_unique<shop::Cart>(std::atoi(words[1]));
    std::map<std::string, int> seen;
    const auto count = [&](int n) {
        if (auto at = seen.find(greeting); at != seen.end() && cart)
            return at->second;
        return seen[greeting] = n;
    };
    try {
        if (const int total = cart->total())
            std::printf("%d %d\n", count(total), shop::twice(total));
    } catch (const std::exception &problem) {
        std::printf("%s %d\n", problem.what(), shop::factorial(std::atoi(words[2])));
    }
}
