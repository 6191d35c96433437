#include "compute/io/npy.h"

#include "compute/core/large_vector.h"
#include "compute/io/matrix_output.h"
#include "compute/io/npy_elements.h"
#include "compute/io/read_limits.h"
#include "compute/matrix/dense_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace spamm {
namespace {

constexpr Index chunkElements = Index{1} << 17;

std::vector<double> inCOrder(std::span<const double> values, std::span<const Index> shape, const Progress& progress)
{
    std::vector<Index> strides(shape.size(), 1);
    for (Index axis = std::ssize(shape) - 1; axis > 0; --axis) {
        strides[axis - 1] = strides[axis] * shape[axis];
    }
    std::vector<double> ordered(values.size());
    std::vector<Index> position(shape.size());
    Index offset = 0;
    for (const double value : values) {
        ordered[offset] = value;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            offset += strides[axis];
            if (++position[axis] < shape[axis]) {
                break;
            }
            offset -= strides[axis] * std::exchange(position[axis], 0);
            progress.throwIfStopped();
        }
    }
    return ordered;
}

std::vector<double> readElements(ByteStream& stream, const NpyHeader& header, const Progress& progress)
{
    NpyElements elements(stream, header);
    const Index count = elements.count();
    requireRoomToRead(stream.name(), static_cast<double>(count) * sizeof(double) * (header.fortranOrder ? 2 : 1));

    std::vector<double> values;
    reserveLarge(values, count);
    for (Index done = 0; done < count; done += chunkElements) {
        stream.report(progress);
        values.resize(std::min(count, done + chunkElements));
        elements.read(std::span(values).subspan(done));
    }
    elements.requireEnd();
    if (header.fortranOrder && count > 0) {
        return inCOrder(values, header.shape, progress);
    }
    return values;
}

} // namespace

Tensor readNpy(const std::filesystem::path& path, const Progress& progress)
{
    return readNpy(*openFile(path), progress);
}

Tensor readNpy(ByteStream& stream, const Progress& progress)
{
    const NpyHeader header = readNpyHeader(stream);
    return {header.shape, readElements(stream, header, progress)};
}

SourcePtr readNpyMatrix(ByteStream& stream, const Progress& progress)
{
    const NpyHeader header = readNpyHeader(stream);
    requireNumbers(stream, header);
    if (header.shape.size() != 2) {
        throw InputError(fmt::format("{}: the array has shape ({}), but a matrix has two dimensions; reshape it",
                                     stream.name(), fmt::join(header.shape, ", ")));
    }
    requireReadableShape(stream.name(), header.shape[0], header.shape[1]);
    return std::make_shared<DenseSource>(
        stream.name(), Grid<double>(header.shape[0], header.shape[1], readElements(stream, header, progress)));
}

void writeNpy(const std::filesystem::path& path, const Tensor& tensor, const Progress& progress)
{
    MatrixOutput output(path, progress);
    output.write(npyPreamble("f8", tensor.shape));
    const Index count = std::ssize(tensor.values);
    for (Index done = 0; done < count; done += chunkElements) {
        output.report(done, count);
        output.write(std::span(tensor.values).subspan(done, std::min(chunkElements, count - done)));
    }
    output.commit();
}

} // namespace spamm
