#pragma once

#include "compute/lab/json/json_place.h"
#include "compute/lab/request.h"

// The JSON form of a request and its parts.
namespace spamm {

/// An absolute path is stored relative to the document's folder.
void transferPath(const JsonPlace& json, std::string& path);

void transfer(const JsonPlace& json, TileSize& tile);
void transfer(const JsonPlace& json, Precision& precision);
void transfer(const JsonPlace& json, SplitKind& split);
void transfer(const JsonPlace& json, Measure& measure);
void transfer(const JsonPlace& json, Cut& cut);
void transfer(const JsonPlace& json, SourceSetting& source);
void transfer(const JsonPlace& json, LayerSetting& layer);

/// Its fields stand directly in the object.
void transfer(const JsonPlace& json, Measuring& measuring);

/// The matrices, the tile, the precision and the back end must be there. The rest has its defaults.
/// What is wanted of a run is no setting, and is left out.
void transfer(const JsonPlace& json, Request& request);

} // namespace spamm
