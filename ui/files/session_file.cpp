#include "ui/files/session_file.h"

#include "compute/run/request_json.h"
#include "ui/files/pins_json.h"

#include <QFile>
#include <QFileInfo>
#include <fcntl.h>
#include <fmt/core.h>

namespace spamm::ui {
namespace {

constexpr const char* formatName = "spamm-explorer-session";

void transferHead(const JsonPlace& json)
{
    std::string format = json.isRead() ? "" : formatName;
    transferIfThere(json["format"], format);
    if (format != formatName) {
        throw InputError("not a session of SpAMM Explorer");
    }
    Index version = sessionVersion;
    transfer(json["version"], version);
    if (version > sessionVersion) {
        throw InputError(fmt::format("a session of format version {}, from a newer SpAMM Explorer; this one reads up "
                                     "to version {}",
                                     version, sessionVersion));
    }
}

/// A session holds the request of its product, with two of the request's fields among its studies.
void transferRequest(const JsonPlace& json, Session& session)
{
    const auto moveStudies = [](const JsonPlace& from, const JsonPlace& to) {
        from.moveMember("reorder", to);
        from.moveMember("layer", to);
    };
    if (json.isRead() && json["studies"].holds()) {
        moveStudies(json["studies"], json);
    }
    Request request = session.request();
    transfer(json, request);
    if (!request.cut) {
        json["cut"].refuse("an object");
    }
    if (request.problem.layer && request.problem.reorder) {
        json["reorder"].refuse("false for a layer");
    }
    session.take(request);
    if (!json.isRead()) {
        moveStudies(json, json["studies"]);
    }
}

void transferStudies(const JsonPlace& json, StudySettings& studies)
{
    transferIfThere(json["truncation"], studies.truncation);
    if (const JsonPlace devices = json["devices"]; devices.holds(studies.devices.has_value())) {
        Index count = studies.devices.value_or(0);
        transfer(devices["count"], count);
        if (count < StudySettings::fewestDevices || count > maxDevices) {
            devices["count"].refuse(fmt::format("from {} to {}", StudySettings::fewestDevices, maxDevices));
        }
        studies.devices = count;
        transfer(devices["split"], studies.split);
    }
}

void transferIteration(const JsonPlace& json, IterationSettings& iteration)
{
    transferChoice(json["job"], iteration.job, {"density", "inverse_root"});
    transfer(json["occupied"], iteration.occupied);
    transferChoice(json["aim"]["kind"], iteration.aim.kind, {"error", "threshold"});
    transfer(json["aim"]["value"], iteration.aim.value);
    transfer(json["precision"], iteration.aim.precision);
    transfer(json["thresholds"], iteration.thresholds);
    validate(iteration.aim);
}

void transferInterval(const JsonPlace& json, Interval& interval)
{
    transfer(json["low"], interval.low);
    transfer(json["high"], interval.high);
    if (json.isRead() && (interval.low < 0.0 || interval.low >= interval.high)) {
        json["low"].refuse("at least 0 and below \"high\"");
    }
}

void transferColours(const JsonPlace& json, std::map<QString, ColourSetting>& colours)
{
    for (const std::string& key : json.keys()) {
        colours.try_emplace(QString::fromStdString(key));
    }
    for (auto& [key, setting] : colours) {
        const JsonPlace entry = json[key.toStdString()];
        transfer(entry["log"], setting.log);
        if (entry["locked"].holds(setting.locked.has_value())) {
            transferInterval(entry["locked"], setting.locked ? *setting.locked : setting.locked.emplace());
        }
    }
}

void transferView(const JsonPlace& json, ViewSettings& view)
{
    transfer(json["log_targets"], view.logTargets);
    for (const auto& [dimension, name] : {std::pair(Dimension::I, "i"), {Dimension::L, "l"}, {Dimension::J, "j"}}) {
        if (const JsonPlace zoom = json["zoom"][name]; zoom.holds(view.zoom.contains(dimension))) {
            transferInterval(zoom, view.zoom[dimension]);
        }
    }
    transferColours(json["colours"], view.colours);
    if (const JsonPlace selected = json["selected_tile"]; selected.holds(view.selected.has_value())) {
        Tile& tile = view.selected ? *view.selected : view.selected.emplace();
        transfer(selected["row"], tile.row);
        transfer(selected["column"], tile.col);
    }
    transfer(json["step"], view.step);
    if (view.step == 0) {
        json["step"].refuse("from 1 up");
    }
    std::vector<std::string> front(view.frontFigures.size());
    std::ranges::transform(view.frontFigures, front.begin(), [](const QString& key) { return key.toStdString(); });
    transfer(json["front_figures"], front);
    view.frontFigures.clear();
    std::ranges::transform(front, std::back_inserter(view.frontFigures), &QString::fromStdString);
}

void transferSession(const JsonPlace& json, Session& session)
{
    transferHead(json);
    transferRequest(json, session);
    transferView(json["view"], session.view);
    if (json["studies"].holds()) {
        transferStudies(json["studies"], session.studies);
    }
    if (json["iteration"].holds(session.iteration.has_value())) {
        transferIteration(json["iteration"], session.iteration ? *session.iteration : session.iteration.emplace());
        if (session.problem.layer) {
            json["iteration"].refuse("null for a layer");
        }
    }
    transfer(json["pins"], session.pins);
    if (session.pins.size() > maxPins) {
        json["pins"].refuse(fmt::format("a list of at most {}", maxPins));
    }
}

QByteArray readText(const QString& path)
{
    // A session takes kilobytes. The limit keeps a large file that was opened by mistake from stalling the window.
    constexpr qint64 largestSession = qint64{4} << 20U;
    QFile file; // It cannot open a name that is not UTF-8 itself.
    const int descriptor = open(sourceText(path).c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || !file.open(descriptor, QIODevice::ReadOnly, QFileDevice::AutoCloseHandle)) {
        throw InputError(std::generic_category().message(errno));
    }
    if (file.size() > largestSession) {
        throw InputError("too large to be a session of SpAMM Explorer");
    }
    return file.read(largestSession);
}

std::filesystem::path folderOf(const QString& path)
{
    return sourceText(QFileInfo(path).absolutePath());
}

} // namespace

bool isSessionPath(const QString& path)
{
    return path.endsWith(".json", Qt::CaseInsensitive);
}

QByteArray sessionJson(Session session, const QString& path)
{
    return QByteArray::fromStdString(
        JsonPlace::write(folderOf(path), [&session](const JsonPlace& json) { transferSession(json, session); }));
}

Session readSession(const QString& path)
{
    try {
        Session session;
        JsonPlace::read(readText(path).toStdString(), folderOf(path),
                        [&session](const JsonPlace& json) { transferSession(json, session); });
        return session;
    } catch (const InputError& error) {
        throw InputError(path.toStdString() + ": " + error.what());
    }
}

} // namespace spamm::ui
