#pragma once

#include "compute/io/streams/byte_stream.h"
#include "compute/sources/matrix_source.h"

#include <cstdint>
#include <functional>
#include <span>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace spamm::test {

class MemoryStream final : public ByteStream {
public:
    explicit MemoryStream(std::span<const std::uint8_t> bytes) : ByteStream("input"), m_bytes(bytes) {}

    Index sizeBound() const override { return std::ssize(m_bytes); }
    double fraction() const override { return 0.0; }

protected:
    Index fetch(std::span<char> buffer) override;

private:
    std::span<const std::uint8_t> m_bytes;
    Index m_position = 0;
};

/// A reader may refuse its input with an InputError. Otherwise it must give a matrix of finite values; this aborts if
/// it does not.
void requireSoundOrRefused(const std::function<SourcePtr()>& read);

} // namespace spamm::test
