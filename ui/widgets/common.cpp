#include "ui/widgets/common.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QTextDocument>
#include <QToolButton>
#include <QVBoxLayout>

namespace spamm::ui {
namespace {

QFileDialog* fileDialog(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& filter)
{
    static QString lastFolder;
    auto* dialog = new QFileDialog(parent, title, lastFolder, filter);
    QObject::connect(dialog, &QFileDialog::filesSelected, dialog,
                     [](const QStringList& paths) { lastFolder = QFileInfo(paths.front()).path(); });
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    return dialog;
}

void ask(QFileDialog* dialog, const PathHandler& onChosen)
{
    QObject::connect(dialog, &QFileDialog::fileSelected, dialog->parent(), onChosen);
    dialog->open();
}

} // namespace

QLabel* plainLabel(const QString& text, const char* role)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

QLabel* labelFor(const QString& text, QWidget* buddy)
{
    QLabel* label = plainLabel(text);
    label->setBuddy(buddy);
    label->setToolTip(buddy->toolTip());
    return label;
}

QLabel* paragraph(const QString& name, const char* role)
{
    QLabel* label = plainLabel({}, role);
    label->setObjectName(name);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QString plainTip(const QString& text)
{
    return Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal);
}

QToolButton* buttonFor(QAction* action)
{
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    return button;
}

void finishDialog(QDialog& dialog, const QString& title, QLayout* content)
{
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* layout = new QVBoxLayout(&dialog);
    layout->setSpacing(12);
    layout->addLayout(content);
    layout->addWidget(buttons);
    dialog.setWindowTitle(title);
    dialog.setAttribute(Qt::WA_DeleteOnClose);
}

void askForFiles(QWidget* parent, const QString& title, const QString& filter,
                 const std::function<void(const QStringList&)>& onChosen)
{
    QFileDialog* dialog = fileDialog(parent, title, QFileDialog::ExistingFiles, filter + ";;All files (*)");
    QObject::connect(dialog, &QFileDialog::filesSelected, parent, onChosen);
    dialog->open();
}

void askForText(QWidget* parent, const QString& title, const QString& label, const QString& text,
                const std::function<void(const QString&)>& onEntered)
{
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->setLabelText(label);
    dialog->setTextValue(text);
    QObject::connect(dialog, &QInputDialog::textValueSelected, parent, onEntered);
    dialog->open();
}

void askForMatrix(QWidget* parent, const QString& title, const PathHandler& onChosen)
{
    const QString filter = QString("Matrices (%1);;All files (*)").arg(matrixPatterns);
    ask(fileDialog(parent, title, QFileDialog::ExistingFile, filter), onChosen);
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion, const PathHandler& onChosen)
{
    const QString suffix = QFileInfo(suggestion).suffix();
    QFileDialog* dialog =
        fileDialog(parent, title, QFileDialog::AnyFile, QString("%1 (*.%2)").arg(suffix.toUpper(), suffix));
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(suggestion);
    ask(dialog, onChosen);
}

void askForFolder(QWidget* parent, const QString& title, const PathHandler& onChosen)
{
    QFileDialog* dialog = fileDialog(parent, title, QFileDialog::Directory, {});
    dialog->setOption(QFileDialog::ShowDirsOnly);
    ask(dialog, onChosen);
}

} // namespace spamm::ui
