#pragma once

#include "compute/analysis/analysis.h"

#include <memory>
#include <string>

// Each of the print functions measures some of the figures of docs/performance.md, and prints them as Markdown.
namespace spamm::benchmarks {

/// A generator with the signs and noise that keep a kernel from profiting by symmetry or repeated values.
std::string noisy(std::string_view spec);

inline constexpr std::string_view exponential = "exp:n=8192,v=0.985";

std::shared_ptr<const Analysis> analyse(const BackendPtr& backend, const std::string& a, const std::string& b,
                                        Precision precision = Precision::Fp32, TileSize tile = TileSize::T32);

void printGpuProducts(const BackendPtr& gpu, const std::string& waterFile);
void printCpuProducts(const BackendPtr& cpu);

void printSliderStep(const BackendPtr& backend, Index n);
void printSweepCost(const BackendPtr& backend);

void printHostMemory(const BackendPtr& cpu);
void printDeviceMemory(const BackendPtr& gpu);

} // namespace spamm::benchmarks
