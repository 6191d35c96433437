#pragma once

#include "ui/model/exploration.h"

#include <QWidget>

class QLabel;

namespace spamm::ui {

/// The pinned curves, each with its colour and a button that removes it.
class PinList : public QWidget {
    Q_OBJECT

public:
    PinList(Exploration& exploration, QAction* pin);

protected:
    void changeEvent(QEvent* event) override;

private:
    struct Row {
        QWidget* widget = nullptr;
        QLabel* swatch = nullptr;
        QLabel* label = nullptr;
    };

    Row makeRow(std::size_t index);
    void refresh();

    Exploration& m_exploration;
    QLabel* m_hint;
    std::vector<Row> m_rows;
};

} // namespace spamm::ui
