#include "ui/files/studies_json.h"

#include "ui/text/number_text.h"

#include <QDir>

namespace spamm::ui {
namespace {

QJsonObject tensorJson(const QString& tensor, const QDir& folder)
{
    return isTensorFile(tensor) ? QJsonObject{{"file", folder.relativeFilePath(tensor)}}
                                : QJsonObject{{"generator", tensor}};
}

QString tensorFrom(const JsonFields& json, const QDir& folder)
{
    return json.has("generator") ? json.text("generator") : QDir::cleanPath(folder.absoluteFilePath(json.text("file")));
}

} // namespace

QJsonObject studiesJson(const Session& session, const QDir& folder)
{
    QJsonObject json{{"reorder", session.problem.reorder}, {"truncation", session.studies.truncation}};
    if (const std::optional<LayerSetting>& layer = session.problem.layer) {
        json["layer"] = QJsonObject{{"input", tensorJson(layer->input, folder)},
                                    {"weights", tensorJson(layer->weights, folder)},
                                    {"stride", qint64{layer->stride}},
                                    {"pad", qint64{layer->pad}},
                                    {"mrelu_bias", toJson(layer->mreluBias)}};
    }
    if (session.studies.devices) {
        json["devices"] = QJsonObject{{"count", qint64{*session.studies.devices}},
                                      {"split", toQString(nameOf(session.studies.split))}};
    }
    return json;
}

void readStudies(const JsonFields& json, const QDir& folder, Session& session)
{
    session.problem.reorder = json.has("reorder") && json.flag("reorder");
    session.studies.truncation = json.has("truncation") && json.flag("truncation");
    if (json.has("layer")) {
        if (session.problem.reorder) {
            JsonFields::refuse("reorder", "false for a layer");
        }
        const JsonFields layer = json.object("layer");
        session.problem.layer =
            LayerSetting{tensorFrom(layer.object("input"), folder), tensorFrom(layer.object("weights"), folder),
                         layer.count("stride"), layer.count("pad"), layer.optionalNumber("mrelu_bias")};
    }
    if (json.has("devices")) {
        const JsonFields devices = json.object("devices");
        const Index count = devices.count("count");
        if (count < StudySettings::fewestDevices || count > maxDevices) {
            JsonFields::refuse("count", QString("from %1 to %2").arg(StudySettings::fewestDevices).arg(maxDevices));
        }
        session.studies.devices = count;
        session.studies.split = parseSplitKind(devices.text("split").toStdString());
    }
}

} // namespace spamm::ui
