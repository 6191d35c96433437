#pragma once

#include "ui/model/results.h"

#include <QDateTime>

#include <functional>

namespace spamm::ui {

using BackendFactory = std::function<DevicePtr(BackendChoice)>;

/// Stage 1. It keeps the last back end and matrices, so a change of tile size reads no file again.
/// For one thread at a time.
class Loader {
public:
    explicit Loader(BackendFactory makeDevice) : m_makeBackend(std::move(makeDevice)) {}

    /// The norm maps and the outcome of the cut; the rest of the results is left to fill in.
    Results load(const ProblemSettings& settings, const Cut& cut, const Progress& progress);

private:
    struct OpenMatrix {
        SourceSetting setting;
        QDateTime modified;
        OpenedSource opened;
    };

    OpenMatrix open(const SourceSetting& setting, const ShapeCheck& check, const Progress& progress) const;

    BackendFactory m_makeBackend;
    BackendChoice m_choice = BackendChoice::Auto;
    DevicePtr m_backend;
    QString m_whyNoGpu;
    OpenMatrix m_a;
    OpenMatrix m_b;
};

} // namespace spamm::ui
