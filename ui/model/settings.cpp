#include "ui/model/settings.h"

#include "compute/source/generator_spec.h"

#include <QFileInfo>

namespace spamm::ui {

SourceSetting SourceSetting::from(const QString& specOrPath)
{
    SourceSetting source{specOrPath, {}};
    if (source.isFile()) {
        source.text = QFileInfo(specOrPath).absoluteFilePath();
    }
    return source;
}

bool SourceSetting::isFile() const
{
    return !isGeneratorSpec(text.toStdString());
}

QString SourceSetting::name() const
{
    return isFile() ? QFileInfo(text).fileName() : text;
}

void ProblemSettings::setSources(const QStringList& specsOrPaths)
{
    a = SourceSetting::from(specsOrPaths.front());
    b = specsOrPaths.size() > 1 ? std::optional(SourceSetting::from(specsOrPaths[1])) : std::nullopt;
}

QStringList ProblemSettings::files() const
{
    QStringList paths;
    if (a.isFile()) {
        paths << a.text;
    }
    if (b && b->isFile()) {
        paths << b->text;
    }
    return paths;
}

QString ProblemSettings::matrixNames() const
{
    return b ? a.name() + " × " + b->name() : a.name();
}

} // namespace spamm::ui
