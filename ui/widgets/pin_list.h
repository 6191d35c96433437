#pragma once

#include "ui/model/exploration.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace spamm::ui {

/// The runs that are compared, each with its mark and a name that can be typed over. A pin can bring its settings back,
/// or be removed.
class PinList : public QWidget {
    Q_OBJECT

public:
    PinList(Exploration& exploration, const QList<QAction*>& buttons, QAction* clear);

protected:
    void changeEvent(QEvent* event) override;

private:
    struct Row {
        QWidget* widget = nullptr;
        QLabel* swatch = nullptr;
        QLineEdit* name = nullptr;
        QWidget* restore = nullptr;
    };

    /// The present run has no number.
    Row makeRow(std::optional<std::size_t> pin);
    void rename(std::optional<std::size_t> pin, const QString& name);
    void restore(std::size_t pin);
    void paintSwatches();
    void refresh();

    Exploration& m_exploration;
    QWidget* m_clear;
    std::vector<Row> m_rows; ///< The present run, then the pins.
};

} // namespace spamm::ui
