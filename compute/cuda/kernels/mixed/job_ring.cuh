#pragma once

#include "compute/cuda/kernels/mixed/keeper.cuh"
#include "compute/cuda/kernels/mixed/pairs.cuh"

#include <cuda/barrier>

// On water the tiles of a patch differ tenfold in their work, so warps that moved in step would mostly wait. Instead
// each takes one tile after another by itself. Those of a thread block are at the same few jobs, and share their
// operands through the L1 cache.
namespace spamm::cuda::mixed {

/// A job while its tiles are computed.
struct OpenJob {
    static constexpr int mostPairs = Overflow::pairsInSharedMemory;

    Job job;
    int number;        ///< Negative if none was left.
    unsigned computed; ///< A bit for each tile. None if an earlier launch has finished the job.
    int productsAhead; ///< The valid ones in its head start.
    int pairCount;
    int unlistedLink; ///< The first of the left factor's for which there was no room. Each tile searches from there.
    Pair<int> pairs[mostPairs];
    Pair<int>* morePairs;
    Tile terms[patchTiles];
    Tally tallies[patchTiles];
    bool hadRoom[patchTiles];

    __device__ Pair<int>* pairAt(int place)
    {
        return place < mostPairs ? pairs + place : morePairs + (place - mostPairs);
    }

    /// Calls visit(left, right) in order of l, with one product of a tile in each lane.
    template <typename Visit>
    __device__ void forProductsOf(int tile, const Formula& formula, const Visit& visit)
    {
        for (int first = 0; first < pairCount + job.left.count - unlistedLink; first += lanesPerWarp / tilesAcross) {
            const int place = first + laneIndex() / tilesAcross;
            Pair<int> pair[] = {place < pairCount ? *pairAt(place) : Pair<int>{-1, -1}};
            if (place >= pairCount && unlistedLink < job.left.count) {
                findPairs(formula, job, unlistedLink + place - pairCount, formula.headStart.takenOf(number), pair);
            }
            const int l = laneIndex() % tilesAcross;
            visit(tileOf(formula.left, pair[0].first, tile / tilesAcross, l),
                  tileOf(formula.rightTransposed, pair[0].second, tile % tilesAcross, l));
        }
    }

    __device__ void listPairs(const Formula& formula, const Job& taken, int ticket)
    {
        constexpr int atOnce = 4;
        int count = 0;
        int link = 0;
        for (bool fits = true; fits && link < taken.left.count;) {
            Pair<int> found[atOnce];
            findPairs(formula, taken, link + laneIndex(), formula.headStart.takenOf(ticket), found);
#pragma unroll
            for (const Pair<int>& pair : found) {
                const unsigned ballot = ballotOf(pair.second >= 0);
                fits = fits && count + __popc(ballot) <= mostPairs + formula.overflow.pairsEach;
                if (fits && pair.second >= 0) {
                    *pairAt(count + placeInBallot(ballot)) = pair;
                }
                count += fits ? __popc(ballot) : 0;
                link += fits ? lanesPerWarp : 0;
            }
        }
        if (laneIndex() == 0) {
            pairCount = count;
            unlistedLink = min(link, taken.left.count);
        }
    }

    /// Once all its tiles are finished. They are summed in a fixed order.
    __device__ void close(const Target& target) const
    {
        if (computed == 0) {
            return;
        }
        const int tile = laneIndex() % patchTiles;
        const bool isComputed = (computed >> tile & 1U) != 0;
        const Tally own = isComputed ? tallies[tile] : Tally{};
        const Tally sum{warpSum(own.keptTiles, patchTiles),
                        warpSum(own.validProducts, patchTiles) + productsAhead,
                        warpMax(own.largestNorm),
                        warpSum(own.squaredNorm, patchTiles),
                        warpSum(own.squaredDropped, patchTiles),
                        warpSum(own.trace, patchTiles)};
        const bool allHadRoom = ballotOf(isComputed && !hadRoom[tile]) == 0;
        if (laneIndex() == 0) {
            closeJob(target, number, {job.row, job.col, sum}, allHadRoom);
        }
    }
};

/// The jobs of a thread block, in shared memory. Its warps draw tasks from one sequence: to open a job, and then to
/// compute each tile of one that was opened a little earlier. A task waits only for earlier ones.
class JobRing {
public:
    /// For a whole thread block. computeTile(job, tile) is for a warp, and must fill in the tile's tally.
    template <typename ComputeTile>
    __device__ void run(const Formula& formula, const Job* jobs, const Target& target, const ComputeTile& computeTile)
    {
        if (threadIdx.x < length) {
            init(&m_hasTicket[threadIdx.x], lanesPerWarp);
            init(&m_isOpen[threadIdx.x], lanesPerWarp);
            init(&m_isFinished[threadIdx.x], patchTiles * lanesPerWarp);
            m_jobs[threadIdx.x].computed = 0;
            m_jobs[threadIdx.x].morePairs = reinterpret_cast<Pair<int>*>(formula.overflow.pairs) +
                                            Index{blockIdx.x * length + threadIdx.x} * formula.overflow.pairsEach;
        }
        if (threadIdx.x == 0) {
            m_nextTask = 0;
        }
        __syncthreads();
        for (;;) {
            const unsigned task = takeFrom(&m_nextTask, 1);
            const unsigned turn = task / (patchTiles + 1);
            const auto tile = static_cast<int>(task % (patchTiles + 1)) - 1;
            if (tile < 0) {
                open(turn, formula, jobs, target);
            } else if (turn >= openedAhead) {
                // A barrier tells only odd rounds from even ones. The tickets are in order, so theirs cannot be two
                // behind.
                await(m_hasTicket, turn - openedAhead);
                await(m_isOpen, turn - openedAhead);
                const unsigned place = (turn - openedAhead) % length;
                if (m_jobs[place].number < 0) {
                    break;
                }
                if ((m_jobs[place].computed >> tile & 1U) != 0) {
                    computeTile(m_jobs[place], tile);
                }
                arrive(m_isFinished[place]);
            }
        }
        __syncthreads();
        // NOLINTNEXTLINE(modernize-use-integer-sign-comparison): a warp's number is never negative
        if (warpIndex() < length) {
            m_jobs[warpIndex()].close(target);
        }
    }

    /// Of the ring, and the fewest warps of its thread block.
    static constexpr unsigned length = Overflow::openJobs;

private:
    using Barrier = ::cuda::barrier<::cuda::thread_scope_block>;

    static constexpr unsigned openedAhead = 4;

    static __device__ void await(const Barrier (&barriers)[length], unsigned turn)
    {
        barriers[turn % length].wait_parity(turn / length % 2 == 1);
    }

    static __device__ void arrive(Barrier& barrier) { static_cast<void>(barrier.arrive()); }

    /// Tickets are drawn in the order of the turns, so no job comes after one that is missing.
    __device__ __noinline__ void open(unsigned turn, const Formula& formula, const Job* jobs, const Target& target)
    {
        OpenJob& opened = m_jobs[turn % length];
        if (turn > 0) {
            await(m_hasTicket, turn - 1);
        }
        if (turn >= length) {
            await(m_isFinished, turn - length);
        }
        const int jobCount = target.counters->jobs;
        const int ticket = takeFrom(&target.counters->ticket, 1);
        arrive(m_hasTicket[turn % length]);

        const bool isLeft = ticket < jobCount;
        const Job job = isLeft ? jobs[ticket] : Job{};
        const bool isWanted = isLeft && !target.isDone[ticket];
        opened.close(target);
        __syncwarp();
        const Tile term = tileOfLane(formula.terms[0].rows, job.terms[0]);
        if (isWanted) {
            opened.listPairs(formula, job, ticket);
        }
        if (laneIndex() < patchTiles) {
            opened.terms[laneIndex()] = term;
        }
        if (laneIndex() == 0) {
            opened.job = job;
            opened.productsAhead = isWanted ? formula.headStart.productsOf(ticket) : 0;
            opened.number = isLeft ? ticket : -1;
            opened.computed = isWanted ? computedTiles(target, job.row, job.col) : 0;
        }
        arrive(m_isOpen[turn % length]);
    }

    OpenJob m_jobs[length];
    Barrier m_hasTicket[length];
    Barrier m_isOpen[length];
    Barrier m_isFinished[length];
    unsigned m_nextTask;
};

} // namespace spamm::cuda::mixed
