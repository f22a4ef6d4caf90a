// Bellman and Ford's algorithm, with all of its rounds.
#include <algorithm>
#include <cstdio>

const long long FAR = 1e18;
int u[200000], v[200000], w[200000];
long long distance[100001];

int main() {
    int n, m;
    scanf("%d %d", &n, &m);
    for (int i = 0; i < m; i++) scanf("%d %d %d", u + i, v + i, w + i);
    std::fill(distance + 2, distance + n + 1, FAR);
    for (int round = 0; round < n; round++)
        for (int i = 0; i < m; i++) {
            distance[u[i]] = std::min(distance[u[i]], distance[v[i]] + w[i]);
            distance[v[i]] = std::min(distance[v[i]], distance[u[i]] + w[i]);
        }
    printf("%lld\n", distance[n] < FAR ? distance[n] : -1);
}
