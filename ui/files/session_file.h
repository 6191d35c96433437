#pragma once

#include "ui/model/state.h"

#include <QByteArray>

namespace spamm::ui {

inline constexpr int sessionVersion = 2;

/// Sessions end in .json, and no matrix does.
bool isSessionPath(const QString& path);
bool isRecordPath(const QString& path);

/// The text of a session file at this path, to which its matrix paths are relative.
QByteArray sessionJson(Session session, const QString& path);

/// Throws InputError, naming the file and the cause. The matrix files need not exist.
Session readSession(const QString& path);

} // namespace spamm::ui
