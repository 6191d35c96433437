#pragma once

#include "ui/figures/catalogue.h"
#include "ui/window/menus.h"

#include <QMainWindow>

class QComboBox;

namespace spamm::ui {

class StatusLine;

/// Lays out the views of one exploration, and wires them together. The exploration must outlive it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Exploration& exploration);

    Documents& documents() { return *m_documents; }

    /// As it was when a window was last closed.
    void restoreLayout();

protected:
    void closeEvent(QCloseEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeFigures();
    QWidget* makeRow(const QString& name, std::initializer_list<Place> places);
    void updatePanels();
    void updateTitle();

    Exploration& m_exploration;
    Exporter* m_exporter;
    Documents* m_documents;
    Menus* m_menus;
    StatusLine* m_status;
    QComboBox* m_rowChooser;
    std::optional<Place> m_enlarged;
    std::optional<int> m_onlyRow;
};

} // namespace spamm::ui
