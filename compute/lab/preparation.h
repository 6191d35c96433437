#pragma once

#include "compute/lab/prepared.h"

#include <filesystem>

namespace spamm {

/// How far a caller is going to go.
enum class Reach {
    NormMaps,  ///< Or on to the matrices only where that turns out to be possible.
    Matrices,  ///< So tiles that would not fit are refused before stage 1.
    Iteration, ///< Likewise, and so are matrices that are not square and of one size.
};

/// Throws InputError if the tiles of sparse matrices do not fit.
void requireRoomToReach(Reach reach, const Device& device, const Problem& problem);

/// From settings to the end of stage 1. It keeps the last devices, operands, analysis, order and loaded matrices, and
/// makes anew only those that the next settings, or a changed file, call for. For one thread at a time.
class Preparation {
public:
    /// Hears each note when it arises: before the long work, and even if that fails.
    using NoteListener = std::function<void(const std::string& note)>;

    explicit Preparation(DeviceFactory factory = makeDevice, NoteListener listener = {});

    std::shared_ptr<Prepared> prepare(const ProblemSettings& settings, Reach reach, const Progress& progress);

    /// On matrices that are open already, in place of the settings' own.
    std::shared_ptr<Prepared> prepare(const ProblemSettings& settings, const Operands& operands, Reach reach,
                                      const Progress& progress);

    /// Only starts the devices and opens the matrices.
    Operands open(const ProblemSettings& settings, const Progress& progress);
    const StartedDevice& started() const { return m_started; }

private:
    using FileTimes = std::vector<std::filesystem::file_time_type>;

    struct OpenMatrix {
        SourceSetting setting;
        FileTimes modified;
        OpenedSource opened;
    };

    struct OpenLayer {
        ConvSpec spec;
        FileTimes modified;
        Operands operands;
    };

    void startDeviceFor(const ProblemSettings& settings, const Progress& progress);
    Operands openOperands(const ProblemSettings& settings, const Progress& progress);
    OpenMatrix openMatrix(const SourceSetting& setting, const Progress& progress) const;
    void say(const std::string& note) const;

    DeviceFactory m_factory;
    NoteListener m_listener;
    std::optional<ProblemSettings> m_startedFor;
    StartedDevice m_started;
    OpenMatrix m_a;
    OpenMatrix m_b;
    OpenLayer m_layer;
    std::pair<SourcePtr, SourcePtr> m_transposed; ///< The last B that was transposed, and the result.
    std::shared_ptr<Prepared> m_last;
};

/// What the user should know of how the devices were chosen, the files read and the order found.
std::vector<std::string> notesOf(const Prepared& prepared);

} // namespace spamm
