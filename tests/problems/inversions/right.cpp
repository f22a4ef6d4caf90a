// Counts the greater values before each, in a Fenwick tree.
#include <cstdio>

int tree[200001];

int main() {
    int n, value;
    long long inversions = 0;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        scanf("%d", &value);
        for (int node = value; node <= n; node += node & -node) inversions += tree[node];
        for (int node = value; node > 0; node -= node & -node) tree[node]++;
    }
    printf("%lld\n", inversions);
}
