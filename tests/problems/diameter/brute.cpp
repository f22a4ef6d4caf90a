// Cuts off all leaves, again and again. It aborts unless the edges make a tree.
#include <cassert>
#include <cstdio>
#include <vector>

int main() {
    int n, length = 0;
    scanf("%d", &n);
    std::vector<std::pair<int, int>> edges(n - 1), rest;
    for (auto& [u, v] : edges) scanf("%d %d", &u, &v);
    for (; edges.size() > 1; length += 2, edges = rest, rest.clear()) {
        std::vector<int> degree(n + 1);
        for (auto [u, v] : edges) degree[u]++, degree[v]++;
        for (auto [u, v] : edges)
            if (degree[u] > 1 && degree[v] > 1) rest.push_back({u, v});
        assert(rest.size() < edges.size());
    }
    assert(edges.empty() || edges[0].first != edges[0].second);
    printf("%d\n", length + int(edges.size()));
}
