#pragma once

class QWidget;

namespace spamm::ui {

void showTutorial(QWidget& window);
void showGuide(QWidget& window);
void showAbout(QWidget& window);

} // namespace spamm::ui
