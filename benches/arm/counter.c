/* A qemu-user plugin that counts what a single-threaded program does between its sched_yield
 * calls, each of which ends one message. At exit it prints, to standard error:
 *
 *   messages COUNT
 *   table BYTES                       cache lines that a message read and did not write, summed
 *   block ADDRESS INSTRUCTIONS RUNS   one line for each straight run of code
 *
 * Debian ships no qemu-plugin.h, so this declares what it uses of version 1 (QEMU 7.2 to 8.2). */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint64_t Id;
void qemu_plugin_register_vcpu_tb_trans_cb(Id, void (*)(Id, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_mem_cb(void *, void (*)(unsigned, uint32_t, uint64_t, void *), int,
                                      int, void *);
void qemu_plugin_register_vcpu_syscall_ret_cb(Id, void (*)(Id, unsigned, int64_t, int64_t));
void qemu_plugin_register_atexit_cb(Id, void (*)(Id, void *), void *);
size_t qemu_plugin_tb_n_insns(const void *);
uint64_t qemu_plugin_tb_vaddr(const void *);
void *qemu_plugin_tb_get_insn(const void *, size_t);
bool qemu_plugin_mem_is_store(uint32_t);
int qemu_plugin_version = 1;

enum { LINE_BYTES = 64, LINE_SLOTS = 1 << 21, LOADS_AND_STORES = 3 };

typedef struct Block {
    uint64_t address, instructions, runs, pending_runs;
    struct Block *next;
} Block;

/* A slot is in use only if its `message` is the present one. */
typedef struct {
    uint64_t line, message;
    bool written;
} Line;

static Block *blocks;
static Line lines[LINE_SLOTS];
static int64_t yield_call;
static uint64_t message, table_lines, pending_lines;

static void ran(unsigned cpu, void *block) { ((Block *)block)->pending_runs++; }

static void accessed(unsigned cpu, uint32_t access, uint64_t address, void *unused) {
    if (message == 0) return;
    uint64_t line = address / LINE_BYTES, index = line * 0x9E3779B97F4A7C15 >> 43;
    while (lines[index].message == message && lines[index].line != line)
        index = (index + 1) % LINE_SLOTS;
    Line *slot = &lines[index];
    if (slot->message != message) {
        *slot = (Line){line, message, false};
        pending_lines++;
    }
    if (!slot->written && qemu_plugin_mem_is_store(access)) {
        slot->written = true;
        pending_lines--;
    }
}

static void translated(Id id, void *code) {
    Block *block = malloc(sizeof *block);
    *block = (Block){qemu_plugin_tb_vaddr(code), qemu_plugin_tb_n_insns(code), 0, 0, blocks};
    blocks = block;
    qemu_plugin_register_vcpu_tb_exec_cb(code, ran, 0, block);
    for (size_t index = 0; index < block->instructions; index++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(code, index), accessed, 0,
                                         LOADS_AND_STORES, NULL);
}

/* What came before the first yield is dropped here, and what follows the last stays pending. */
static void called(Id id, unsigned cpu, int64_t call, int64_t result) {
    if (call != yield_call) return;
    for (Block *block = blocks; block; block = block->next) {
        if (message > 0) block->runs += block->pending_runs;
        block->pending_runs = 0;
    }
    table_lines += pending_lines;
    pending_lines = 0;
    message++;
}

static void report(Id id, void *unused) {
    fprintf(stderr, "messages %" PRIu64 "\ntable %" PRIu64 "\n", message - 1,
            table_lines * LINE_BYTES);
    for (Block *block = blocks; block; block = block->next)
        if (block->runs > 0)
            fprintf(stderr, "block %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", block->address,
                    block->instructions, block->runs);
}

/* QEMU's description of itself starts with the name of the guest's architecture. */
int qemu_plugin_install(Id id, const char *const *architecture, int argc, char **argv) {
    yield_call = strcmp(*architecture, "aarch64") == 0 ? 124 : 158;
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    qemu_plugin_register_vcpu_syscall_ret_cb(id, called);
    qemu_plugin_register_atexit_cb(id, report, NULL);
    return 0;
}
