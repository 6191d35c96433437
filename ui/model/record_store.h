#pragma once

#include "compute/lab/record.h"

#include <QString>
#include <vector>

namespace spamm::ui {

/// A study's findings as `spamm` exports them. Null until they are there.
using TablePtr = std::shared_ptr<const Table>;

TablePtr tableOf(const Record& record);

/// Tells whether a device and matrices are still those on which something was measured.
struct Fingerprint {
    QString device;
    Index positiveProducts = 0;
    double largestProduct = 0.0;
    std::optional<double> normSample; ///< A mean of the logarithms of some tile norms. Not every session has it.
    bool isRecorded = false;

    static Fingerprint of(const Prepared& prepared, bool isRecorded);

    bool matches(const Fingerprint& other) const;

    /// Whether the matrices are the same, on any device: another may round the norms in another way.
    bool resembles(const Fingerprint& other) const;
};

/// A Record without its matrices.
struct StoredRecord {
    Request request;
    ProblemSettings problem; ///< Of the results that it belongs to. A study's request may differ from them.
    Fingerprint fingerprint;
    std::any findings; ///< The study's own type, or for one product a MeasuredPoint.
    TablePtr table = nullptr;
    bool isPartial = false; ///< It is still growing, or was stopped.
    bool isAsked = true;    ///< One that the user did not ask for is quick to find again, and is not saved.

    std::string name() const;

    /// Timings outlast a change of the settings. Errors do not, since a file can change and keep its norms.
    bool isTiming() const;

    /// Null for the type of another study.
    template <typename Findings>
    const Findings* found() const
    {
        return std::any_cast<Findings>(&findings);
    }
};

using StoredPtr = std::shared_ptr<const StoredRecord>;

/// All that has been measured, by its request: here, for a session that was opened, or for a record.
class RecordStore {
public:
    /// It replaces what the same study has found for its problem, except that the products at a few cuts stay.
    void put(const StoredPtr& record);

    void forget(const std::function<bool(const StoredRecord&)>& isForgotten);

    /// The oldest first.
    const std::vector<StoredPtr>& all() const { return m_records; }

    /// Null if there is none.
    StoredPtr newest(const std::function<bool(const StoredRecord&)>& isSought) const;

private:
    std::vector<StoredPtr> m_records;
};

} // namespace spamm::ui
