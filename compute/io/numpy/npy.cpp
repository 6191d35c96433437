#include "compute/io/numpy/npy.h"

#include "compute/core/large_vector.h"
#include "compute/io/numpy/stored_array_source.h"
#include "compute/io/own_band.h"
#include "compute/io/read_limits.h"
#include "compute/io/writers/matrix_output.h"
#include "compute/sources/complex_source.h"
#include "compute/sources/dense_source.h"
#include "compute/sources/host_arrays.h"

#include <fmt/format.h>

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

/// In the order of the file: by rows, or in Fortran's order by columns.
std::vector<double> readSliceElements(ByteStream& stream, const NpyHeader& header, const ArraySlice& slice,
                                      const Progress& progress)
{
    NpyElements elements(stream, header, ComplexAs::Pair);
    const Index count = slice.rows() * slice.cols() * elements.width();
    requireRoomToRead(stream.name(), static_cast<double>(count) * sizeof(double));
    const std::size_t rank = header.shape.size();
    std::vector<Index> strides(rank);
    Index first = 0;
    Index stride = 1;
    for (std::size_t step = 0; step < rank; ++step) {
        const std::size_t axis = header.fortranOrder ? step : rank - 1 - step;
        if (header.shape[axis] > elements.count() / stride) {
            throw InputError(fmt::format("{}: the .npy header gives an impossible shape", stream.name()));
        }
        strides[axis] = std::exchange(stride, stride * header.shape[axis]);
        first += strides[axis] * slice.first[axis];
    }
    Index passed = 0;
    const auto skipTo = [&](Index offset) {
        while (passed < offset) {
            stream.report(progress);
            elements.skipTo(passed = std::min(offset, passed + chunkElements));
        }
    };
    const std::size_t slow = header.fortranOrder ? slice.colAxis : slice.rowAxis;
    const std::size_t fast = header.fortranOrder ? slice.rowAxis : slice.colAxis;
    std::vector<double> values;
    reserveLarge(values, count);
    const Index length = slice.counts[fast] * elements.width();
    for (Index line = 0; line < slice.counts[slow]; ++line) {
        skipTo(first + line * strides[slow]);
        values.resize(values.size() + length);
        elements.read(std::span(values).last(length), strides[fast]);
    }
    skipTo(elements.count());
    elements.requireEnd();
    return values;
}

SourcePtr readSlice(ByteStream& stream, const NpyHeader& header, const ArraySlice& slice, const Progress& progress)
{
    std::vector<double> values = readSliceElements(stream, header, slice, progress);
    if (holdsComplex(header)) {
        const auto pairs = std::make_shared<const std::vector<double>>(std::move(values));
        return borrowComplexDense(stream.name(),
                                  {pairs->data(), slice.rows(), slice.cols(),
                                   header.fortranOrder ? 2 : 2 * slice.cols(),
                                   header.fortranOrder ? 2 * slice.rows() : 2},
                                  pairs, progress);
    }
    if (header.fortranOrder) {
        return std::make_shared<StoredArraySource>(stream.name(), slice.rows(), slice.cols(), std::move(values),
                                                   Symmetry::General);
    }
    return std::make_shared<DenseSource>(stream.name(), Grid<double>(slice.rows(), slice.cols(), std::move(values)));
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

SourcePtr readNpyMatrix(ByteStream& stream, const NpyHeader& header, std::string_view subscript,
                        const Progress& progress, const RowPart& part)
{
    elementTypeOf(stream, header.dtype);
    const ArraySlice slice = sliceOf(stream.name(), header.shape, subscript);
    if (part.isWhole() && header.shape.size() == 2 && !holdsComplex(header)) {
        return std::make_shared<DenseSource>(
            stream.name(), Grid<double>(slice.rows(), slice.cols(), readElements(stream, header, progress)));
    }
    return readOwnBand(
        slice, part, [&](const ArraySlice& band) { return readSlice(stream, header, band, progress); }, progress);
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
