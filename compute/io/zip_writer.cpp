#include "compute/io/zip_writer.h"

#include "compute/io/output_file.h"

#include <zip.h>

#include <array>
#include <cstring>
#include <deque>
#include <memory>
#include <system_error>

namespace spamm {
namespace {

/// Answers libzip's commands to one source. An exception cannot pass through libzip, so it is kept for afterwards.
struct Callback {
    std::function<Index(zip_source_cmd_t command, std::span<char> data)> answer;
    std::exception_ptr* failure = nullptr;

    static zip_int64_t call(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command)
    {
        const Callback& callback = *static_cast<Callback*>(state);
        if (command == ZIP_SOURCE_ERROR) {
            constexpr std::array<int, 2> codes{ZIP_ER_WRITE, 0};
            std::memcpy(data, codes.data(), sizeof codes);
            return sizeof codes;
        }
        try {
            return callback.answer(command, {static_cast<char*>(data), length});
        } catch (...) {
            *callback.failure = std::current_exception();
            return -1;
        }
    }
};

Index reportSize(std::span<char> data, Index size)
{
    auto* status = reinterpret_cast<zip_stat_t*>(data.data());
    status->size = size;
    status->valid |= ZIP_STAT_SIZE;
    return sizeof *status;
}

/// Shows libzip an empty archive, and takes what it writes in its place.
Index answerForArchive(OutputFile& file, zip_source_cmd_t command, std::span<char> data)
{
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT: return reportSize(data, 0);
    case ZIP_SOURCE_WRITE: file.write({data.data(), data.size()}); return std::ssize(data);
    case ZIP_SOURCE_TELL_WRITE: return file.position();
    case ZIP_SOURCE_SEEK_WRITE: {
        const auto* seek = reinterpret_cast<const zip_source_args_seek_t*>(data.data());
        file.seek(seek->offset, seek->whence);
        return 0;
    }
    default: return 0;
    }
}

class MemberAnswers {
public:
    explicit MemberAnswers(const ZipMember& member) : m_member(&member), m_piece(member.head), m_left(member.restBytes)
    {
    }

    Index operator()(zip_source_cmd_t command, std::span<char> data)
    {
        switch (command) {
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
        case ZIP_SOURCE_STAT: return reportSize(data, std::ssize(m_member->head) + m_member->restBytes);
        case ZIP_SOURCE_READ: return read(data);
        default: return 0;
        }
    }

private:
    Index read(std::span<char> buffer)
    {
        while (m_piece.empty() && m_left > 0) {
            m_piece = m_member->nextPiece();
            m_left -= std::ssize(m_piece);
        }
        const std::size_t count = m_piece.copy(buffer.data(), buffer.size());
        m_piece.remove_prefix(count);
        return static_cast<Index>(count);
    }

    const ZipMember* m_member;
    std::string_view m_piece;
    Index m_left;
};

using Source = std::unique_ptr<zip_source_t, void (*)(zip_source_t*)>;

} // namespace

void writeZip(const std::filesystem::path& path, std::span<const ZipMember> members)
{
    OutputFile file(path);
    std::exception_ptr failure;
    std::deque<Callback> callbacks;
    const auto require = [&](bool succeeded) {
        if (failure) {
            std::rethrow_exception(failure);
        }
        if (!succeeded) {
            throw std::system_error(std::make_error_code(std::errc::io_error), "cannot write " + path.string());
        }
    };
    const auto sourceOf = [&](const auto& answer) {
        Callback& callback = callbacks.emplace_back(Callback{answer, &failure});
        Source source(zip_source_function_create(Callback::call, &callback, nullptr), zip_source_free);
        require(source != nullptr);
        return source;
    };

    // libzip takes over a reference to each source that it accepts.
    const Source target = sourceOf(std::bind_front(answerForArchive, std::ref(file)));
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open_from_source(target.get(), ZIP_TRUNCATE, nullptr),
                                                     zip_discard);
    require(archive != nullptr);
    zip_source_keep(target.get());
    for (const ZipMember& member : members) {
        const Source source = sourceOf(MemberAnswers(member));
        const zip_int64_t index = zip_file_add(archive.get(), member.name.c_str(), source.get(), 0);
        require(index >= 0);
        zip_source_keep(source.get());
        require(zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    zip_t* const closing = archive.release();
    const bool closed = zip_close(closing) == 0;
    archive.reset(closed ? nullptr : closing);
    require(closed);
    file.commit();
}

} // namespace spamm
