// Looks for each value among those before it.
#include <cstdio>

const long long P = 1000000007;
int a[200000];

int main() {
    int cases, n;
    for (scanf("%d", &cases); cases--;) {
        long long product = 1;
        scanf("%d", &n);
        for (int i = 0; i < n; i++) {
            scanf("%d", a + i);
            int first = 0;
            while (a[first] != a[i]) first++;
            if (first == i) product = product * a[i] % P;
        }
        printf("%lld\n", product < 0 ? product + P : product);
    }
}
