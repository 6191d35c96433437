#pragma once

#include <QLineEdit>

namespace spamm::ui {

/// A field for a number of any magnitude, which a spin box cannot be. It shows a point, and also reads the decimal
/// sign of the user's locale.
class NumberField : public QLineEdit {
    Q_OBJECT

public:
    NumberField(const QString& name, const QString& help, QString unit = {});

    /// Leaves alone what the user is typing, or has put the cursor in.
    void display(const QString& number);

    /// Of fields that say the same in different ways, the one that the user has set is bold.
    void setLeading(bool leads);

    QSize sizeHint() const override;
    bool event(QEvent* event) override;

signals:
    void entered(double value);
    void refused(const QString& reason);

private:
    void showNumber();
    void commit();

    QString m_unit;
    QString m_shown;
};

} // namespace spamm::ui
