#include "ui/window/help.h"

#include <QApplication>
#include <QDialog>
#include <QMessageBox>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace spamm::ui {
namespace {

void showPage(QWidget& window, const QString& title, const QUrl& page)
{
    auto* text = new QTextBrowser;
    text->document()->setDocumentMargin(14);
    text->setOpenLinks(false); // The other pages of the manual are not built in.
    text->setSource(page);
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins({});
    layout->addWidget(text);
    dialog->resize(720, 500);
    dialog->show();
}

} // namespace

void showTutorial(QWidget& window)
{
    showPage(window, "Tutorial", QUrl("qrc:/manual/tutorial.md"));
}

void showGuide(QWidget& window)
{
    showPage(window, "Terms and Controls", QUrl("qrc:/guide.html"));
}

void showAbout(QWidget& window)
{
    auto* box = new QMessageBox(&window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle("About");
    box->setIconPixmap(QApplication::windowIcon().pixmap(64));
    box->setText("SpAMM Explorer " + QApplication::applicationVersion());
    box->setInformativeText("Shows how much of a matrix product can be skipped, what that costs in error, and what it "
                            "buys in time.\n\nFree software under the GNU GPL, version 3 or later. Made with Qt and "
                            "QCustomPlot.");
    box->open();
}

} // namespace spamm::ui
