#include <spamm/spamm.h>

#include <iostream>

int main()
{
    const spamm::Matrix a = spamm::Matrix::open("exp:n=256,v=0.5");
    const spamm::Product product(a, a);
    std::cout << product.multiply(product.thresholdForMaxError(1e-4)).values().front() << '\n';
}
