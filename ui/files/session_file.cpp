#include "ui/files/session_file.h"

#include "compute/lab/json/request_json.h"
#include "ui/files/pins_json.h"
#include "ui/files/view_json.h"

#include <QFile>
#include <fcntl.h>
#include <fmt/format.h>

namespace spamm::ui {
namespace {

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
    request.namesPrecision = true;
    session.take(request);
    if (!json.isRead()) {
        moveStudies(json, json["studies"]);
    }
}

void transferStudies(const JsonPlace& json, StudySettings& studies)
{
    for (const StudyKind& kind : studyKinds()) {
        if (bool isOn = studies.switches.contains(kind.switchKey); !kind.switchKey.empty()) {
            transferIfThere(json[kind.switchKey], isOn);
            studies.turn(kind.switchKey, isOn);
        }
    }
    transferIfThere(json["timed_errors"], studies.timedErrors);
    if (const JsonPlace place = json["scaling"]; place.holds(studies.scaling.has_value())) {
        ScalingSettings& scaling = studies.scaling ? *studies.scaling : studies.scaling.emplace();
        transfer(place["error"], scaling.error);
        transfer(place["sizes"], scaling.sizes);
        transferEach(place["files"], scaling.files, transferPath);
    }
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

void transferIteration(const JsonPlace& json, Index version, IterationSettings& iteration)
{
    transferChoice(json["job"], iteration.job, {"density", "inverse_root"});
    transfer(json["occupied"], iteration.occupied);
    if (version == 1 && iteration.occupied == 0) { // It stood for a number that was not yet entered.
        iteration.occupied.reset();
    }
    transferIfThere(json["chemical_potential"], iteration.potential);
    transferIfThere(json["temperature"], iteration.temperature);
    transferChoice(json["aim"]["kind"], iteration.aim.kind, {"error", "threshold"});
    transfer(json["aim"]["value"], iteration.aim.value);
    transfer(json["precision"], iteration.aim.precision);
    transfer(json["thresholds"], iteration.thresholds);
    validate(iteration.aim);
}

void transferSession(const JsonPlace& json, Session& session)
{
    const Index version = transferFormat(json, "spamm-explorer-session", "session", sessionVersion);
    transferRequest(json, session);
    transfer(json["view"], session.view);
    if (json["studies"].holds()) {
        transferStudies(json["studies"], session.studies);
    }
    if (json["iteration"].holds(session.iteration.has_value())) {
        transferIteration(json["iteration"], version,
                          session.iteration ? *session.iteration : session.iteration.emplace());
        if (session.problem.layer) {
            json["iteration"].refuse("null for a layer");
        }
    }
    transferIfThere(json["name"], session.runName);
    if (json["structure"].holds(!session.structure.empty())) {
        transferPath(json["structure"], session.structure);
    }
    if (json["records"].holds()) {
        transferEach(json["records"], session.records, [](const JsonPlace& place, QString& record) {
            std::string path = sourceText(record);
            transferPath(place, path);
            record = shownSource(path);
        });
    }
    transfer(json["timings"], session.timings);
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
    return std::filesystem::absolute(sourceText(path)).lexically_normal().parent_path();
}

} // namespace

bool isSessionPath(const QString& path)
{
    return path.endsWith(".json", Qt::CaseInsensitive);
}

bool isRecordPath(const QString& path)
{
    return path.endsWith(".spamm", Qt::CaseInsensitive);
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
        session.file = path;
        return session;
    } catch (const InputError& error) {
        throw InputError(path.toStdString() + ": " + error.what());
    }
}

} // namespace spamm::ui
