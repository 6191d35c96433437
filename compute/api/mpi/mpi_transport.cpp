#include "compute/api/mpi/mpi_transport.h"

#include "compute/core/errors.h"

#include <vector>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace spamm::mpi {
namespace {

bool holds(int (*question)(int*))
{
    int answer = 0;
    question(&answer);
    return answer != 0;
}

class MpiTransport final : public Transport {
public:
    explicit MpiTransport(MPI_Comm communicator)
    {
        MPI_Comm_dup(communicator, &m_communicator);
        MPI_Comm_set_errhandler(m_communicator, MPI_ERRORS_ARE_FATAL);
        MPI_Comm_rank(m_communicator, &m_rank);
        MPI_Comm_size(m_communicator, &m_size);
    }

    ~MpiTransport() override
    {
        if (!holds(MPI_Finalized)) {
            MPI_Comm_free(&m_communicator);
        }
    }

    MpiTransport(const MpiTransport&) = delete;
    MpiTransport& operator=(const MpiTransport&) = delete;

    int rank() const override { return m_rank; }
    int size() const override { return m_size; }

    /// The standard has no such question, but Open MPI and MPICH agree on one.
    bool takesGpuMemory() const override
    {
#if defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA)
        return MPIX_Query_cuda_support() == 1;
#else
        return false;
#endif
    }

    void allGather(std::span<const std::byte> own, std::span<std::byte> all) override
    {
        const auto count = static_cast<int>(own.size());
        MPI_Allgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, m_communicator);
    }

    void allToAll(std::span<const Index> out, std::span<Index> in) override
    {
        MPI_Alltoall(out.data(), 1, MPI_INT64_T, in.data(), 1, MPI_INT64_T, m_communicator);
    }

    void send(int to, std::span<const std::byte> bytes) override
    {
        MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, 0, m_communicator,
                  &m_sends.emplace_back());
    }

    void receive(int from, std::span<std::byte> bytes) override
    {
        MPI_Irecv(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, from, 0, m_communicator,
                  &m_receives.emplace_back());
    }

    void awaitSends() override { await(m_sends); }
    void awaitReceives() override { await(m_receives); }

private:
    static void await(std::vector<MPI_Request>& requests)
    {
        MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
        requests.clear();
    }

    MPI_Comm m_communicator = MPI_COMM_NULL;
    int m_rank = 0;
    int m_size = 0;
    std::vector<MPI_Request> m_sends;
    std::vector<MPI_Request> m_receives;
};

} // namespace

std::unique_ptr<Transport> transportOn(MPI_Comm communicator)
{
    if (!holds(MPI_Initialized) || holds(MPI_Finalized)) {
        throw InputError("MPI is not running: make the solver between MPI_Init and MPI_Finalize");
    }
    int joinsTwoGroups = 0;
    if (communicator != MPI_COMM_NULL) {
        MPI_Comm_test_inter(communicator, &joinsTwoGroups);
    }
    if (communicator == MPI_COMM_NULL || joinsTwoGroups != 0) {
        throw InputError("the communicator is null, or an intercommunicator");
    }
    return std::make_unique<MpiTransport>(communicator);
}

} // namespace spamm::mpi
