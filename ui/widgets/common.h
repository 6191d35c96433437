#pragma once

#include <QString>
#include <QStringList>

#include <functional>

class QAction;
class QDialog;
class QLabel;
class QLayout;
class QToolButton;
class QWidget;

namespace spamm::ui {

/// A label that never takes its text for markup. The style sheet knows the roles heading, muted and warning.
QLabel* plainLabel(const QString& text = {}, const char* role = "");

/// Shares the tooltip of the widget, which its mnemonic leads to.
QLabel* labelFor(const QString& text, QWidget* buddy);

/// A label that wraps, can be selected, and takes whatever width there is.
QLabel* paragraph(const QString& name, const char* role = "");

/// A tooltip that shows the text as it is, and wraps it.
QString plainTip(const QString& text);

QToolButton* buttonFor(QAction* action);

/// Puts OK and Cancel below the dialog's content.
void finishDialog(QDialog& dialog, const QString& title, QLayout* content);

// These return at once, and call back only if something is chosen.
using PathHandler = std::function<void(const QString&)>;
void askForFiles(QWidget* parent, const QString& title, const QString& filter,
                 const std::function<void(const QStringList&)>& onChosen);
void askForText(QWidget* parent, const QString& title, const QString& label, const QString& text,
                const std::function<void(const QString&)>& onEntered);
void askForMatrix(QWidget* parent, const QString& title, const PathHandler& onChosen);
void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion, const PathHandler& onChosen);
void askForFolder(QWidget* parent, const QString& title, const PathHandler& onChosen);

inline constexpr const char* matrixPatterns = "*.mtx *.mm *.npy *.npz *.csv *.tsv *.txt *.dat *.mat *.h5 *.hdf5 *.csr "
                                              "hessian *.hess *.gz *.bz2 *.xz *.zst *.tar *.tgz *.zip";

} // namespace spamm::ui
