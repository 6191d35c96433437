#include "ui/files/session_file.h"

#include "ui/files/curves_json.h"
#include "ui/files/studies_json.h"
#include "ui/text/number_text.h"

#include <QDir>
#include <QFile>
#include <QJsonDocument>

namespace spamm::ui {
namespace {

constexpr const char* formatName = "spamm-explorer-session";

// Each in the order of its enumeration.
QStringList cutNames()
{
    return {"ratio", "threshold", "max_error"};
}

QStringList presenceNames()
{
    return {"detect", "present", "absent"};
}

QStringList dimensionNames()
{
    return {"i", "l", "j"};
}

template <typename Enum>
QString nameIn(const QStringList& names, Enum value)
{
    return names.at(static_cast<qsizetype>(value));
}

QJsonObject toJson(const SourceSetting& source, const QDir& folder)
{
    if (!source.isFile()) {
        return {{"generator", source.text}};
    }
    return {{"file", folder.relativeFilePath(source.text)},
            {"header", nameIn(presenceNames(), source.read.header)},
            {"row_labels", nameIn(presenceNames(), source.read.rowLabels)},
            {"skip_lines", qint64{source.read.skipLines}},
            {"separator", source.read.separator ? QString(QChar(*source.read.separator)) : QJsonValue()},
            {"decimal_comma", source.read.decimalComma}};
}

SourceSetting sourceFrom(const JsonFields& json, const QDir& folder)
{
    if (json.has("generator")) {
        return {json.text("generator"), {}};
    }
    ReadOptions read;
    read.header = static_cast<ReadOptions::Presence>(json.choice("header", presenceNames()));
    read.rowLabels = static_cast<ReadOptions::Presence>(json.choice("row_labels", presenceNames()));
    read.skipLines = json.count("skip_lines");
    read.decimalComma = json.flag("decimal_comma");
    if (json.has("separator")) {
        const QByteArray separator = json.text("separator").toUtf8();
        if (separator.size() != 1) {
            JsonFields::refuse("separator", "one character");
        }
        read.separator = separator.front();
    }
    return {QDir::cleanPath(folder.absoluteFilePath(json.text("file"))), read};
}

QJsonObject toJson(Interval interval)
{
    return {{"low", interval.low}, {"high", interval.high}};
}

Interval intervalFrom(const JsonFields& json)
{
    const Interval interval{json.number("low"), json.number("high")};
    if (interval.low < 0.0 || interval.low >= interval.high) {
        JsonFields::refuse("low", "at least 0 and below \"high\"");
    }
    return interval;
}

QJsonObject toJson(const ViewSettings& view)
{
    QJsonObject zoom;
    for (const auto& [dimension, interval] : view.zoom) {
        zoom[nameIn(dimensionNames(), dimension)] = toJson(interval);
    }
    QJsonObject colours;
    for (const auto& [key, setting] : view.colours) {
        colours[key] =
            QJsonObject{{"log", setting.log}, {"locked", setting.locked ? toJson(*setting.locked) : QJsonValue()}};
    }
    QJsonValue selected;
    if (view.selected) {
        selected = QJsonObject{{"row", qint64{view.selected->row}}, {"column", qint64{view.selected->col}}};
    }
    return {{"log_targets", view.logTargets},
            {"zoom", zoom},
            {"colours", colours},
            {"selected_tile", selected},
            {"front_figures", QJsonArray::fromStringList(view.frontFigures)}};
}

ViewSettings viewFrom(const JsonFields& json)
{
    ViewSettings view;
    view.logTargets = json.flag("log_targets");
    const JsonFields zoom = json.object("zoom");
    for (const Dimension dimension : {Dimension::I, Dimension::L, Dimension::J}) {
        if (const QString name = nameIn(dimensionNames(), dimension); zoom.has(name)) {
            view.zoom[dimension] = intervalFrom(zoom.object(name));
        }
    }
    const JsonFields colours = json.object("colours");
    for (const QString& key : colours.keys()) {
        const JsonFields setting = colours.object(key);
        view.colours[key].log = setting.flag("log");
        if (setting.has("locked")) {
            view.colours[key].locked = intervalFrom(setting.object("locked"));
        }
    }
    if (json.has("selected_tile")) {
        const JsonFields tile = json.object("selected_tile");
        view.selected = Tile{tile.count("row"), tile.count("column")};
    }
    for (const auto& key : json.array("front_figures")) {
        view.frontFigures << key.toString();
    }
    return view;
}

Session sessionFrom(const JsonFields& json, const QDir& folder)
{
    if (!json.has("format") || json.text("format") != formatName) {
        throw InputError("not a session of SpAMM Explorer");
    }
    if (const Index version = json.count("version"); version > sessionVersion) {
        throw InputError(QString("a session of format version %1, from a newer SpAMM Explorer; this one reads up to "
                                 "version %2")
                             .arg(version)
                             .arg(sessionVersion)
                             .toStdString());
    }
    Session session;
    session.problem.a = sourceFrom(json.object("a"), folder);
    if (json.has("b")) {
        session.problem.b = sourceFrom(json.object("b"), folder);
    }
    session.problem.tile = tileSizeOf(json.count("tile"));
    session.problem.precision = parsePrecision(json.text("precision").toStdString());
    session.problem.backend = parseBackendChoice(json.text("backend").toStdString());
    const JsonFields cut = json.object("cut");
    session.cut = {static_cast<Cut::Kind>(cut.choice("kind", cutNames())), cut.number("value")};
    validate(session.cut);
    session.view = viewFrom(json.object("view"));
    if (json.has("studies")) {
        readStudies(json.object("studies"), folder, session);
    }
    for (const JsonFields& pin : json.objects("pins")) {
        session.pins.push_back(curvesFrom(pin));
    }
    if (session.pins.size() > maxPins) {
        JsonFields::refuse("pins", QString("a list of at most %1").arg(maxPins));
    }
    return session;
}

QJsonObject readJson(const QString& path)
{
    // A session takes kilobytes. The limit keeps a large file that was opened by mistake from stalling the window.
    constexpr qint64 largestSession = qint64{4} << 20U;
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        throw InputError(file.errorString().toStdString());
    }
    if (file.size() > largestSession) {
        throw InputError("too large to be a session of SpAMM Explorer");
    }
    const QByteArray text = file.read(largestSession);
    QJsonParseError error{};
    const QJsonDocument document = QJsonDocument::fromJson(text, &error);
    if (error.error != QJsonParseError::NoError) {
        const qsizetype line = text.left(error.offset).count('\n') + 1;
        throw InputError(QString("line %1 is not valid JSON (%2)").arg(line).arg(error.errorString()).toStdString());
    }
    return document.object();
}

} // namespace

bool isSessionPath(const QString& path)
{
    return path.endsWith(".json", Qt::CaseInsensitive);
}

QByteArray sessionJson(const Session& session, const QString& path)
{
    const QDir folder = QFileInfo(path).absoluteDir();
    const ProblemSettings& problem = session.problem;
    const QJsonObject cut{{"kind", nameIn(cutNames(), session.cut.kind)}, {"value", session.cut.value}};
    return QJsonDocument(QJsonObject{{"format", formatName},
                                     {"version", sessionVersion},
                                     {"a", toJson(problem.a, folder)},
                                     {"b", problem.b ? toJson(*problem.b, folder) : QJsonValue()},
                                     {"tile", qint64{edgeOf(problem.tile)}},
                                     {"precision", toQString(nameOf(problem.precision))},
                                     {"backend", toQString(nameOf(problem.backend))},
                                     {"cut", cut},
                                     {"view", toJson(session.view)},
                                     {"studies", studiesJson(session, folder)},
                                     {"pins", toJson(session.pins)}})
        .toJson();
}

Session readSession(const QString& path)
{
    try {
        return sessionFrom(JsonFields(readJson(path)), QFileInfo(path).absoluteDir());
    } catch (const InputError& error) {
        throw InputError(path.toStdString() + ": " + error.what());
    }
}

} // namespace spamm::ui
