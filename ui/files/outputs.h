#pragma once

#include "ui/model/state.h"
#include "ui/plot/page.h"

#include <filesystem>
#include <functional>

namespace spamm::ui {

/// A file that is ready to be written. It is made on the GUI thread, and may be drawn and written on any.
struct Output {
    QString path;
    std::function<void(const std::filesystem::path&)> write;
};

enum class PageFormat { Png, Pdf, Svg };

QString suffixOf(PageFormat format);

/// By its suffix. Throws InputError if that is none of these formats'.
PageFormat formatOf(const QString& path);

/// The figures that can be exported now: those that are there, and show the present settings.
QStringList exportableFigures(const State& state);

/// Those of the sheet: the chosen ones that can be exported now, or else one for each panel of the window.
QStringList sheetFigures(const State& state);

/// As the view's page settings say. Throws InputError if one of the figures cannot be exported now.
Page pageOf(const QStringList& keys, const State& state);

Output bytesOutput(const QString& path, QByteArray bytes);
Output imageOutput(const QString& path, QImage image);
Output pageOutput(const QString& path, const PageLayout& layout, PageFormat format, int dpi);

/// A name for the numbers behind a figure: in .csv, or in .mtx for a map whose zeros are too many to write out.
QString dataFileName(const QString& key, const State& state);

/// The numbers behind a figure. A map is written sparse if the name ends in .mtx.
/// Throws InputError if it cannot be exported now.
Output dataOutput(const QString& path, const QString& key, const State& state);

/// All as `spamm` writes them, with a further column where runs are compared. Throw InputError if the results are
/// missing or show earlier settings.
Output sweepOutput(const QString& path, const State& state);
Output benchmarkOutput(const QString& path, const State& state);
Output adviceOutput(const QString& path, const State& state);

/// A study's table, as `spamm` writes it. Throws InputError if it is missing or shows earlier settings.
Output studyOutput(const QString& path, Study study, const State& state);
bool hasTable(Study study, const State& state);

/// An iteration's steps and its points by threshold, as `spamm` writes them, and any job's result. All throw InputError
/// if that is missing or shows earlier settings.
Output stepsOutput(const QString& path, const State& state);
Output thresholdsOutput(const QString& path, const State& state);
Output resultOutput(const QString& path, const State& state);

/// Throws InputError if one would replace an input, or cannot be written.
void requireSafe(const std::vector<Output>& outputs, const QStringList& inputs);

/// Each file replaces the old one only once it is whole. Throws as requireSafe() before writing anything, and
/// std::system_error if a write fails. A stop takes effect between two files.
void writeOutputs(const std::vector<Output>& outputs, const QStringList& inputs, const Progress& progress = {});

/// The matrix files of the session and of the results.
QStringList inputFiles(const State& state);

} // namespace spamm::ui
