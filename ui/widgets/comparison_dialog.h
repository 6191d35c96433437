#pragma once

#include "ui/model/exploration.h"

#include <QDialog>

class QCheckBox;
class QLabel;

namespace spamm::ui {

/// Asks which tile sizes and precisions to time beside the present ones.
class ComparisonDialog : public QDialog {
    Q_OBJECT

public:
    ComparisonDialog(Exploration& exploration, QWidget* parent);

    void accept() override;

private:
    QLayout* choices(const QStringList& names, const QStringList& checked, QList<QCheckBox*>& boxes) const;

    /// Without the present settings.
    std::vector<ProblemSettings> others() const;
    void refresh();

    Exploration& m_exploration;
    QList<QCheckBox*> m_tiles;
    QList<QCheckBox*> m_precisions;
    QLabel* m_count;
};

} // namespace spamm::ui
