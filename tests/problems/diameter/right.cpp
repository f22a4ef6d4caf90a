// Joins the two deepest branches at each vertex.
#include <algorithm>
#include <cstdio>
#include <vector>

std::vector<int> neighbours[200001];
int longest;

int depth(int vertex, int parent) {
    int deepest = 0;
    for (int child : neighbours[vertex]) {
        if (child == parent) continue;
        const int branch = 1 + depth(child, vertex);
        longest = std::max(longest, deepest + branch);
        deepest = std::max(deepest, branch);
    }
    return deepest;
}

int main() {
    int n, u, v;
    for (scanf("%d", &n); --n;) {
        scanf("%d %d", &u, &v);
        neighbours[u].push_back(v);
        neighbours[v].push_back(u);
    }
    depth(1, 0);
    printf("%d\n", longest);
}
