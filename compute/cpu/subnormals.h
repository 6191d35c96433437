#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace spamm::cpu {

/// Which subnormal numbers count as zero. The values are bits of the MXCSR register.
enum class Flush : unsigned { Results = 0x8000, ResultsAndInputs = 0x8040 };

/// Holds for the calling thread while it lives. Decaying matrices are full of subnormal products, and many x86
/// processors take a hundred times longer over each. Other processors need no such help.
class FlushSubnormals {
public:
#ifdef __x86_64__
    explicit FlushSubnormals(Flush flush) { _mm_setcsr(m_saved | static_cast<unsigned>(flush)); }
    ~FlushSubnormals() { _mm_setcsr(m_saved); }
#else
    explicit FlushSubnormals(Flush /*flush*/) {}
#endif
    FlushSubnormals(const FlushSubnormals&) = delete;
    FlushSubnormals& operator=(const FlushSubnormals&) = delete;

#ifdef __x86_64__
private:
    unsigned m_saved = _mm_getcsr();
#endif
};

} // namespace spamm::cpu
