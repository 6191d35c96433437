#pragma once

#include "compute/cuda/cuda_device.h"
#include "compute/io/open_source.h"
#include "compute/lab/studies/conv/conv_layer.h"
#include "compute/lab/studies/split/device_split.h"
#include "compute/matrix/analysis/cut.h"
#include "compute/matrix/measuring/measured_error.h"
#include "compute/solvers/dense/method.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace spamm {

/// Where a matrix comes from.
struct SourceSetting {
    std::string text; ///< A generator, or the path of a file.
    ReadOptions read;

    bool isFile() const;

    bool operator==(const SourceSetting&) const = default;
};

/// A convolution layer, as the product of its weights and im2col of its input.
struct LayerSetting : ConvSpec {
    std::optional<double> mreluBias;

    bool operator==(const LayerSetting&) const = default;
};

/// What is multiplied, how finely, and where: all that the preparation depends on.
struct ProblemSettings {
    SourceSetting a;
    std::optional<SourceSetting> b;    ///< Unset where B is A.
    std::optional<LayerSetting> layer; ///< Takes the place of A and B.
    bool reorder = false;              ///< Never with a layer.
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
    bool symmetric = false; ///< As Problem::symmetric. Never with a B or a layer.
    BackendChoice backend = BackendChoice::Auto;
    CudaKernels kernels = CudaKernels::Fastest;
    std::vector<Index> devices = {};               ///< Those that share the work. Empty for the back end's first.
    std::optional<SplitKind> split = std::nullopt; ///< Among the devices. By default balanced.

    std::vector<std::string> series = {}; ///< Further matrices for a study of scaling, which are read as A is.

    std::optional<std::string> pattern = std::nullopt; ///< For the result of an iteration. It is read as A is.

    bool transposesB = false; ///< Never with a layer or an iteration.

    /// The files that are read.
    std::vector<std::string> files() const;

    std::optional<double> mreluBias() const { return layer ? layer->mreluBias : std::nullopt; }

    bool operator==(const ProblemSettings&) const = default;
};

/// The large things that a record is to hold. Each costs time and memory, so none comes unasked.
struct Wanted {
    CutMaps cutMaps = CutMaps::None;
    bool wholeMaps = false; ///< On ranks: the first gets all of the norm maps.
    bool errorMap = false;
    bool result = false;
    bool energyDensity = false; ///< Beside a density matrix.
    bool stepMaps = false;      ///< Of an iteration: the norm maps and the error of each step.
    bool forRecord = false;     ///< What the window would compute from the matrices, which a saved record lacks.
    bool sparseResult = false;  ///< It goes to a file that holds only the entries that are not zero.
    bool noMaps = false;        ///< Not even those of the norms, so stage 1 and the given order may be left out.

    bool operator==(const Wanted&) const = default;
};

/// What to compute. The command line, the window and a session file each fill one in.
struct Request {
    std::string study;
    ProblemSettings problem = {};
    std::optional<Cut> cut = std::nullopt;
    Measuring measuring = {};
    std::map<std::string, std::vector<double>> parameters = {}; ///< The study's own, as far as they are given.
    Wanted wanted = {};

    /// Of an iteration, which by default chooses. Its matrices are read in fp64, whatever the problem says.
    std::optional<Precision> stepPrecision = std::nullopt;

    /// To be run in turn after the problem's own, each size with each precision.
    std::vector<TileSize> moreTiles = {};
    std::vector<std::string> morePrecisions = {};

    /// The user has asked for the problem's precision, so it stays even where it is too narrow.
    bool namesPrecision = false;

    bool namesTile = false;       ///< For a density matrix, which is then found by products.
    Method method = Method::Auto; ///< For a density matrix, where no map is wanted.

    bool keepsOrder = false; ///< Even where no map is wanted, and another order would pay.

    std::string structure = {}; ///< A file that places the rows in space, for a saved record. May be empty.

    /// None where the order is left to the program.
    std::optional<bool> reorderIfGiven() const
    {
        return problem.reorder || keepsOrder ? std::optional(problem.reorder) : std::nullopt;
    }

    /// The parameter, or `otherwise` where it is not given.
    std::vector<double> numbers(const std::string& name, std::vector<double> otherwise = {}) const;
    Index count(const std::string& name, Index otherwise) const;

    bool operator==(const Request&) const = default;
};

} // namespace spamm
