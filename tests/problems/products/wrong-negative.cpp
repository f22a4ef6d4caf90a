// Wrong: the remainder may be negative.
#include <cstdio>
#include <set>

const long long P = 1000000007;

int main() {
    int cases, n, value;
    scanf("%d", &cases);
    for (std::set<int> seen; cases--; seen.clear()) {
        long long product = 1;
        for (scanf("%d", &n); n--;) {
            scanf("%d", &value);
            if (seen.insert(value).second) product = product * value % P;
        }
        printf("%lld\n", product);
    }
}
