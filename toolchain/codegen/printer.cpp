#include "codegen/printer.h"

#include <llvm-c/Core.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/TargetFrameLowering.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCSectionELF.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace {

// Follows a function's call frame information (CFI). It goes along branches and not by address,
// since not every back end keeps CFI true for blocks that are laid out of order.
class frame_reader {
  public:
    struct state {
        frame_shape frame;
        bool has_frame_pointer;
    };

    explicit frame_reader(const MachineFunction &code) : code(code) {
        const TargetSubtargetInfo &cpu = code.getSubtarget();
        const TargetRegisterInfo &registers = *cpu.getRegisterInfo();
        sp = registers.getDwarfRegNum(
            cpu.getTargetLowering()->getStackPointerRegisterToSaveRestore(), true);
        link = registers.getDwarfRegNum(registers.getRARegister(), true);
        state entry = {};
        for (const MCCFIInstruction &rule : code.getTarget().getMCAsmInfo()->getInitialFrameState())
            apply(rule, entry);
        // Unless a call pushes, CFI counts from a bias above the caller's stack pointer.
        if (!entry.frame.is_saved)
            bias = std::exchange(entry.frame.size, 0);
        whole = entry.frame.size + static_cast<int64_t>(code.getFrameInfo().getStackSize());
        // Windows has no CFI, and allows only a prologue to move the stack pointer.
        if (code.getTarget().getMCAsmInfo()->usesWindowsCFI())
            assume_whole(entry);
        spread(entry);
    }

    state at_start(const MachineBasicBlock *block) const {
        return starts.lookup(block);
    }

    void step(const MachineInstr &next, state &now) const {
        if (next.isCFIInstruction())
            apply(code.getFrameInstructions()[next.getOperand(0).getCFIIndex()], now);
    }

  private:
    // A walk has no frame pointer, so it needs the stack pointer to stay where the prologue left
    // it.
    void assume_whole(state &now) const {
        const TargetSubtargetInfo &cpu = code.getSubtarget();
        now.has_frame_pointer = true;
        now.frame.size = whole;
        now.frame.is_unknown |= cpu.getRegisterInfo()->hasStackRealignment(code) ||
                                !cpu.getFrameLowering()->hasReservedCallFrame(code);
    }

    void apply(const MCCFIInstruction &rule, state &now) const {
        switch (rule.getOperation()) {
        case MCCFIInstruction::OpDefCfa:
        case MCCFIInstruction::OpDefCfaRegister:
            now.has_frame_pointer = false;
            if (rule.getRegister() != sp)
                assume_whole(now);
            else if (rule.getOperation() == MCCFIInstruction::OpDefCfa)
                now.frame.size = rule.getOffset() - bias;
            break;
        case MCCFIInstruction::OpDefCfaOffset:
            if (!now.has_frame_pointer)
                now.frame.size = rule.getOffset() - bias;
            break;
        case MCCFIInstruction::OpAdjustCfaOffset: now.frame.size += rule.getOffset(); break;
        case MCCFIInstruction::OpOffset:
            if (rule.getRegister() == link) {
                now.frame.is_saved = true;
                now.frame.return_slot = rule.getOffset() + bias;
            }
            break;
        case MCCFIInstruction::OpRestore:
        case MCCFIInstruction::OpSameValue: now.frame.is_saved &= rule.getRegister() != link; break;
        case MCCFIInstruction::OpEscape: now.frame.is_unknown = true; break;
        default: break;
        }
    }

    // Where paths disagree, one has passed an epilogue that has no CFI.
    void spread(const state &entry) {
        SmallVector<const MachineBasicBlock *> work = {&code.front()};
        starts[&code.front()] = entry;
        while (!work.empty()) {
            const MachineBasicBlock *block = work.pop_back_val();
            state now = starts[block];
            for (const MachineInstr &next : *block)
                step(next, now);
            for (const MachineBasicBlock *successor : block->successors()) {
                auto [known, is_new] = starts.try_emplace(successor, now);
                if (is_new || (now.frame.size >= 0 && now.frame.size < known->second.frame.size)) {
                    known->second = now;
                    work.push_back(successor);
                }
            }
        }
    }

    const MachineFunction &code;
    int64_t sp, link, bias = 0, whole = 0;
    DenseMap<const MachineBasicBlock *, state> starts;
};

bool can_be_in_backtrace(const MachineInstr &next) {
    return (next.isCall() && !next.isReturn()) ||
           any_of(next.memoperands(),
                  [](const MachineMemOperand *access) { return !access->isUnordered(); });
}

auto fields_of(const code_run &run) {
    return std::tie(run.location, run.frame.size, run.frame.return_slot, run.frame.is_saved,
                    run.frame.is_unknown);
}

} // namespace

struct printer final : AsmPrinterHandler {
    printer(AsmPrinter &assembler, const printer_request &request)
        : assembler(assembler), request(request) {
    }

    MCSymbol *mark() {
        MCSymbol *label = assembler.OutContext.createTempSymbol();
        assembler.OutStreamer->emitLabel(label);
        return label;
    }

    void beginFunction(const MachineFunction *code) override {
        if (code->getFunction().getFnAttribute("frame-pointer").getValueAsString() == "reserved" &&
            code->getSubtarget().getFrameLowering()->hasFP(*code))
            code->getFunction().getContext().emitError(
                "the context's register is needed for a frame");
        if (code->getFunction().hasFnAttribute(request.ignored))
            return;
        reader.emplace(*code);
        block = nullptr;
        is_first = true;
        runs.push_back({wrap(&code->getFunction()), nullptr, {}});
        labels.push_back(mark());
    }

    void beginInstruction(const MachineInstr *next) override {
        if (!reader)
            return;
        if (next->getParent() != block)
            now = reader->at_start(block = next->getParent());
        reader->step(*next, now);
        if (!can_be_in_backtrace(*next))
            return;
        code_run run = {runs.back().function, wrap(next->getDebugLoc().get()), now.frame};
        if (std::exchange(is_first, false)) {
            runs.back() = run;
        } else if (fields_of(run) != fields_of(runs.back())) {
            runs.push_back(run);
            labels.push_back(mark());
        }
    }

    void markFunctionEnd() override {
        if (reader)
            end = mark();
    }

    void endFunction(const MachineFunction *) override {
        reader.reset();
    }

    void endModule() override {
        labels.push_back(end);
        request.finish(request.data, this, runs.data(), runs.size());
    }

    AsmPrinter &assembler;
    const printer_request &request;
    std::vector<code_run> runs;
    std::vector<MCSymbol *> labels;
    MCSymbol *end = nullptr;
    std::optional<frame_reader> reader;
    const MachineBasicBlock *block = nullptr;
    frame_reader::state now = {};
    bool is_first = false;
};

namespace {

// The back end builds its own passes, and this is the only sight of them.
struct watching_manager final : legacy::PassManager {
    explicit watching_manager(const printer_request &request) : request(request) {
    }

    void add(Pass *pass) override {
        for (const char *const *name = request.idle_passes; *name; name++)
            if (pass->getPassName() == *name) {
                delete pass;
                return;
            }
        if (pass->getPassID() == &TargetPassConfig::ID && request.keeps_tails_apart)
            static_cast<TargetPassConfig *>(pass)->setEnableTailMerge(false);
        if (pass->getPassName().ends_with("Assembly Printer")) {
            auto *assembler = static_cast<AsmPrinter *>(pass);
            assembler->addAsmPrinterHandler(std::make_unique<printer>(*assembler, request));
        }
        legacy::PassManager::add(pass);
    }

    const printer_request &request;
};

} // namespace

LLVMMemoryBufferRef printer_emit(LLVMTargetMachineRef machine, LLVMModuleRef module,
                                 const printer_request *request) {
    auto *target = reinterpret_cast<TargetMachine *>(machine);
    target->Options.ForceDwarfFrameSection = request->needs_cfi;
    SmallString<0> bytes;
    raw_svector_ostream stream(bytes);
    watching_manager passes(*request);
    if (target->addPassesToEmitFile(passes, stream, nullptr,
                                    request->type == LLVMAssemblyFile
                                        ? CodeGenFileType::AssemblyFile
                                        : CodeGenFileType::ObjectFile))
        return nullptr;
    passes.run(*unwrap(module));
    return LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), "");
}

void printer_add(printer *out, const printer_data *data) {
    AsmPrinter &assembler = out->assembler;
    MCStreamer &stream = *assembler.OutStreamer;
    if (data->symbol) {
        MCSymbol *symbol = assembler.GetExternalSymbolSymbol(data->symbol);
        stream.switchSection(assembler.getObjFileLowering().getReadOnlySection());
        stream.emitValueToAlignment(Align(sizeof(uint32_t)));
        stream.emitSymbolAttribute(symbol, MCSA_Global);
        if (MCSymbolAttr hidden = assembler.MAI->getHiddenVisibilityAttr(); hidden != MCSA_Invalid)
            stream.emitSymbolAttribute(symbol, hidden);
        stream.emitLabel(symbol);
    } else {
        stream.switchSection(
            assembler.OutContext.getELFSection(data->section, ELF::SHT_PROGBITS, 0));
    }
    StringRef bytes(data->bytes, data->size);
    size_t done = 0;
    for (const code_patch &patch : ArrayRef(data->patches, data->patch_count)) {
        stream.emitBytes(bytes.slice(done, patch.at));
        MCSymbol *origin = patch.from_here ? out->mark() : out->labels.front();
        stream.emitValue(MCBinaryExpr::createSub(
                             MCSymbolRefExpr::create(out->labels[patch.run], assembler.OutContext),
                             MCSymbolRefExpr::create(origin, assembler.OutContext),
                             assembler.OutContext),
                         sizeof(uint32_t));
        done = patch.at + sizeof(uint32_t);
    }
    stream.emitBytes(bytes.substr(done));
}

const char *location_function_name(LLVMMetadataRef location, size_t *size) {
    StringRef name = unwrap<DILocation>(location)->getScope()->getSubprogram()->getName();
    *size = name.size();
    return name.data();
}

uint32_t location_discriminator(LLVMMetadataRef location) {
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a node's header stands before it
    return unwrap<DILocation>(location)->getDiscriminator();
}
