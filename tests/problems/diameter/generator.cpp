// A random tree of 30 to 300 vertices, which is too large to read.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

int main(int, char** arguments) {
    std::mt19937 random(atoi(arguments[1]));
    std::vector<int> name(30 + random() % 271);
    std::iota(name.begin(), name.end(), 1);
    std::shuffle(name.begin(), name.end(), random);
    printf("%zu\n", name.size());
    for (size_t child = 1; child < name.size(); child++) printf("%d %d\n", name[random() % child], name[child]);
}
