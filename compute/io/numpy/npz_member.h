#pragma once

#include "compute/io/numpy/npy_elements.h"

#include <algorithm>
#include <filesystem>

namespace spamm {

/// One array of an .npz file, read from front to back. Every failure throws InputError.
class NpzMember {
public:
    NpzMember(const std::filesystem::path& archive, std::string name, std::size_t dimensions = 1,
              ComplexAs part = ComplexAs::Refused);

    const NpyHeader& header() const { return m_header; }
    Index count() const { return m_elements.count(); }
    void read(std::span<double> values) { m_elements.read(values); }
    void skipTo(Index offset) { m_elements.skipTo(offset); }

    /// Checked to be whole numbers within the range.
    template <typename Integer>
    void readIndices(std::span<Integer> indices, const Interval& range)
    {
        constexpr std::size_t chunkIndices = std::size_t{1} << 14U;
        std::vector<double> chunk;
        for (std::size_t done = 0; done < indices.size(); done += chunkIndices) {
            chunk.resize(std::min(chunkIndices, indices.size() - done));
            read(chunk);
            std::ranges::transform(chunk, indices.begin() + done, [&](double value) {
                if (value < static_cast<double>(range.first) || value >= static_cast<double>(range.end()) ||
                    static_cast<double>(static_cast<Integer>(value)) != value) {
                    failOutside(value, range);
                }
                return static_cast<Integer>(value);
            });
        }
    }

    std::vector<Index> allIndices(const Interval& range);

    /// Passes over what is left, and has the checksum verified.
    void finish();

private:
    [[noreturn]] void failOutside(double value, const Interval& range) const;

    std::string m_name;
    std::unique_ptr<ByteStream> m_stream;
    NpyHeader m_header;
    NpyElements m_elements;
};

} // namespace spamm
