#include "compute/cpu/reference_product.h"

#include "compute/core/parallel.h"
#include "compute/cpu/blocks.h"
#include "compute/cpu/open_blas.h"
#include "compute/cpu/subnormals.h"
#include "compute/core/memory.h"

#include <cmath>

namespace spamm::cpu {
namespace {

constexpr std::string_view activity = "Measuring the error";

/// Holds one panel of C at a time, with the panels of A and B that are being added to it.
class Reference {
public:
    Reference(const Problem& problem, const Shape& panels, const Progress& progress)
        : m_problem(problem),
          m_progress(progress.silent()),
          m_a(panels.m, panels.k),
          m_b(panels.k, panels.n),
          m_c(panels.m, panels.n)
    {
    }

    void start(const Block& panel)
    {
        m_panel = panel;
        parallelFor(panel.rows, [&](Index row) { std::fill_n(m_c.at(row, 0), panel.cols, 0.0); });
    }

    void add(Index k, Index depth)
    {
        const Block ofA{m_panel.row, k, m_panel.rows, depth};
        const Block ofB{k, m_panel.col, depth, m_panel.cols};
        if (m_problem.a->isKnownZero(ofA) || m_problem.b->isKnownZero(ofB)) {
            return;
        }
        read(*m_problem.a, ofA, m_a);
        read(*m_problem.b, ofB, m_b);

        // One thread for each block, so that the loop can be stopped and each thread flushes its own subnormals.
        const Index edge = m_panel.rows * m_panel.cols >= Index{1024} * 1024 * threadCount() ? 512 : 256;
        const Blocks blocks(m_panel.rows, m_panel.cols, edge, edge);
        parallelFor(blocks.count(), m_progress, activity, [&](Index number) {
            const Block block = blocks[number];
            const FlushSubnormals flush(Flush::ResultsAndInputs);
            gemm({block.rows, depth, block.cols}, m_a.at(block.row, 0), m_a.stride(), m_b.at(0, block.col),
                 m_b.stride(), 1.0, m_c.at(block.row, block.col), m_c.stride());
        });
    }

    void compare(const Epilogue& epilogue, const ResultReader& readResult, TileErrors& errors) const
    {
        const Index edge = edgeOf(m_problem.tile);
        const Blocks strips(m_panel, edge, 512);
        parallelFor(strips.count(), m_progress, activity, [&](Index number) {
            const Block strip = strips[number];
            Grid<double> computed(strip.rows, strip.cols);
            readResult(strip, computed.cells().data(), strip.cols);
            const FlushSubnormals flush(Flush::Results);
            for (Index col = 0; col < strip.cols; col += edge) {
                TileError error;
                for (Index row = 0; row < strip.rows; ++row) {
                    addErrors(computed.row(row).subspan(col, std::min(edge, strip.cols - col)),
                              m_c.at(strip.row - m_panel.row + row, strip.col - m_panel.col + col), epilogue, error);
                }
                errors(strip.row / edge, (strip.col + col) / edge) = error;
            }
        });
    }

private:
    static void addErrors(std::span<const double> computed, const double* sums, const Epilogue& epilogue,
                          TileError& error)
    {
        for (const double approx : computed) {
            const double sum = *sums++;
            const double exact = epilogue.mreluBias ? std::max(sum, 0.0) + *epilogue.mreluBias : sum;
            const double difference = std::abs(approx - exact);
            error.squaredError += difference * difference;
            error.absoluteError += difference;
            error.largestError = std::max(error.largestError, difference);
            error.squaredExact += exact * exact;
            error.squaredApprox += approx * approx;
        }
    }

    void read(const MatrixSource& source, const Block& panel, HostMatrix<double>& into) const
    {
        const Blocks strips(panel, 32, panel.cols);
        parallelFor(strips.count(), m_progress, activity, [&](Index number) {
            const Block strip = strips[number];
            source.read(strip, into.at(strip.row - panel.row, 0), into.stride());
        });
    }

    const Problem& m_problem;
    Progress m_progress;
    HostMatrix<double> m_a;
    HostMatrix<double> m_b;
    HostMatrix<double> m_c;
    Block m_panel;
};

} // namespace

TileErrors compareWithReference(const Problem& problem, const Epilogue& epilogue, const ResultReader& readResult,
                                const Progress& progress)
{
    const Shape shape = problem.shape();
    const Shape sizes = referencePanels(problem);
    const Blocks panels(shape.m, shape.n, sizes.m, sizes.n);
    Reference reference(problem, sizes, progress);
    TileErrors errors(problem.tiles().m, problem.tiles().n);
    for (Index number = 0; number < panels.count(); ++number) {
        reference.start(panels[number]);
        for (Index k = 0; k < shape.k; k += sizes.k) {
            progress.report(activity,
                            static_cast<double>(number * shape.k + k) / static_cast<double>(panels.count() * shape.k));
            reference.add(k, std::min(sizes.k, shape.k - k));
        }
        reference.compare(epilogue, readResult, errors);
    }
    return errors;
}

} // namespace spamm::cpu
