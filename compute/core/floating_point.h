#pragma once

#include <cfenv>
#include <utility>

namespace spamm {

/// Gives the calling thread other floating-point modes and flags while it lives, and then its own again.
class FloatingPointScope {
public:
    /// By default, those that the engine expects: it rounds to nearest, keeps subnormal numbers and traps nothing.
    explicit FloatingPointScope(const std::fenv_t* environment = FE_DFL_ENV)
    {
        std::fegetenv(&m_before);
        std::fesetenv(environment);
    }

    ~FloatingPointScope()
    {
        std::fesetenv(&m_before);
        innermost() = m_enclosing;
    }

    FloatingPointScope(const FloatingPointScope&) = delete;
    FloatingPointScope& operator=(const FloatingPointScope&) = delete;

    /// What the thread had before its present scope, or outside any, the default.
    static const std::fenv_t* outside() { return innermost() ? &innermost()->m_before : FE_DFL_ENV; }

private:
    static const FloatingPointScope*& innermost()
    {
        thread_local const FloatingPointScope* scope = nullptr;
        return scope;
    }

    std::fenv_t m_before{};
    const FloatingPointScope* m_enclosing = std::exchange(innermost(), this);
};

} // namespace spamm
