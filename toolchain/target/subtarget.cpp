#include "target/subtarget.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace {
std::unique_ptr<llvm::MCSubtargetInfo> describe(const char *name, const char *cpu,
                                                const char *features) {
    const llvm::Triple triple(name);
    std::string error;
    const llvm::Target *back_end = llvm::TargetRegistry::lookupTarget(triple, error);
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        back_end->createMCSubtargetInfo(triple, cpu, features));
}
} // namespace

void subtarget_visit_cpus(const char *triple, subtarget_visitor *visit, void *data) {
    for (const auto &cpu : describe(triple, "", "")->getAllProcessorDescriptions())
        visit(data, {cpu.Key, "", false});
}

void subtarget_visit_features(const char *triple, const char *cpu, const char *features,
                              subtarget_visitor *visit, void *data) {
    const auto info = describe(triple, cpu, features);
    for (const auto &feature : info->getAllProcessorFeatures())
        visit(data, {feature.Key, feature.Desc, info->hasFeature(feature.Value)});
}
