#pragma once

#include "compute/lab/studies/space/space.h"
#include "ui/model/tile_map.h"
#include "ui/model/view_settings.h"

namespace spamm::ui {

/// Where the rows lie, in the order that is multiplied.
struct Placement {
    SpacePtr space;
    Permutation order;   ///< For each place, the given row.
    Permutation placeOf; ///< And back.
    Position low{};      ///< The corners of the box around the sites.
    Position high{};

    /// An empty order is the given one.
    Placement(SpacePtr ofRows, Permutation rowOrder);

    const Structure& structure() const { return space->structure; }

    /// So many that their colours wait until the slider rests.
    bool hasManySites() const { return structure().sites() > 20'000; }

    /// Those that own any of these places, ascending.
    std::vector<Index> sitesAt(spamm::Interval places) const;

    /// The places of its rows.
    std::vector<Index> placesOf(Index site) const;
};

using PlacementPtr = std::shared_ptr<const Placement>;

/// C at one cut, or the result of an iteration, in the order that is multiplied.
struct KeptResult {
    Index validProducts = 0; ///< Of a product.
    SourcePtr matrix;
    TileMap norms;
};

KeptResult keptResultOf(const SourcePtr& matrix, Index validProducts, const Analysis& analysis,
                        const Progress& progress);

/// A number for each site.
struct SiteColours {
    /// Which they are: the quantity, and the valid products, step or site that it depends on.
    using Key = std::pair<SiteQuantity, Index>;

    Key key;
    std::vector<double> values;
    Interval range; ///< Of all values.
    double smallestPositive = 0.0;
    std::vector<Index> peaks; ///< The few sites with the largest, from the top down.

    SiteColours(Key which, std::vector<double> ofSites);
};

/// Some whole tiles of a matrix.
struct Entries {
    SourcePtr matrix;
    Block block;
    Grid<double> values;

    bool covers(const Block& other) const
    {
        return other.row >= block.row && other.row + other.rows <= block.row + block.rows && other.col >= block.col &&
               other.col + other.cols <= block.col + block.cols;
    }
};

using EntriesPtr = std::shared_ptr<const Entries>;

/// The tiles in sight, where the zoom is close enough to show their entries.
std::optional<Block> blockInSight(const ViewSettings& view, Dimension rows, Dimension cols, const MatrixSource& matrix,
                                  TileSize tile);

/// What is computed for a closer look at the results, and goes with them.
struct Details {
    std::optional<std::string> structureSource = ""; ///< That the next two are of. None to read it again.
    PlacementPtr placement;
    QString placementFailure;
    PlacementPtr recordedPlacement;
    std::shared_ptr<const SiteColours> colours; ///< May be of earlier settings.
    std::optional<KeptResult> result;           ///< May be of an earlier cut.
    std::map<std::pair<Dimension, Dimension>, EntriesPtr> entries;
    QString failure; ///< Why no more of the last three is computed.
};

} // namespace spamm::ui
