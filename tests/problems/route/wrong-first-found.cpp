// Wrong: the first route to a town is taken for the shortest.
#include <cstdio>
#include <queue>
#include <vector>

std::vector<std::pair<int, int>> edges[100001];

int main() {
    int n, m, u, v, w;
    scanf("%d %d", &n, &m);
    while (m--) {
        scanf("%d %d %d", &u, &v, &w);
        edges[u].push_back({v, w});
        edges[v].push_back({u, w});
    }
    std::vector<long long> distance(n + 1, -1);
    std::priority_queue<std::pair<long long, int>> queue;
    for (queue.push({distance[1] = 0, 1}); !queue.empty();) {
        auto [negated, from] = queue.top();
        queue.pop();
        if (-negated > distance[from]) continue;
        for (auto [to, length] : edges[from])
            if (distance[to] < 0) queue.push({-(distance[to] = length - negated), to});
    }
    printf("%lld\n", distance[n]);
}
