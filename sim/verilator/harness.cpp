// Runs a Verilated SoC (see bench.v) with its UART on standard input and output.
//
// Usage: model KEY=VALUE...
//   control=FD      a socket for commands and the final report; its closing ends the run
//   rom=FILE        the image to load; without it the ROM keeps its contents
//   limit=N         the most cycles that may pass without the firmware taking or awaiting input
//   seed=N          for everything that the gateware does not initialise
//   bit=X           clocks to a bit on the serial pins; without it the byte-wide port is used
//   trace=, profile=, activity=, bus=FILE   recordings; see recorder.h
//
// Commands are lines of the form "AFTER VERB ARGUMENTS", carried out AFTER cycles from now, and
// each is answered with the present cycle. The last line sent is "end CYCLE REASON DETAIL".
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <map>
#include <sstream>

#include "Vbench.h"
#include "Vbench___024root.h"
#include "recorder.h"
#include "serial.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

namespace {

constexpr uint64_t SERVICE_INTERVAL = 2048; // Cycles between looks at the pipes.
constexpr int RESET_CYCLES = 16;

using Options = std::map<std::string, std::string>;

struct Storage {
    uint8_t *bytes;
    size_t size;
};

// The design's registers and memories, within Verilator's root object.
constexpr struct Member {
    const char *name;
    size_t offset, size;
} MEMBERS[] = {
#define STATE(name, member)                                                                        \
    {name, offsetof(Vbench___024root, member), sizeof(Vbench___024root::member)},
#include "state.inc"
};

class Harness {
  public:
    Harness(VerilatedContext &context, Options &options)
        : top(&context), serial(atof(options["bit"].c_str())),
          recorder(options["profile"], options["activity"], options["bus"]),
          control(std::stoi(options["control"])), limit(std::stoull(options["limit"])) {
        for (const Member &member : MEMBERS) {
            state[member.name] = {reinterpret_cast<uint8_t *>(top.rootp) + member.offset,
                                  member.size};
        }
#if VM_TRACE
        top.trace(&waves, 99);
        waves.open(options["trace"].c_str());
#endif
        serial.attach(top);
        top.clk = 0;
        top.reset = 1;
        top.eval();
        if (!options["rom"].empty()) {
            const Storage &rom = state.at("rom");
            std::ifstream image(options["rom"], std::ios::binary);
            image.read(reinterpret_cast<char *>(rom.bytes), static_cast<std::streamsize>(rom.size));
        }
        fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    }

    void run() {
        while (reason.empty()) {
            if (cycle % SERVICE_INTERVAL == 0) {
                service(0);
            }
            while (!schedule.empty() && schedule.begin()->first <= cycle) {
                perform(schedule.begin()->second);
                schedule.erase(schedule.begin());
            }
            tick();
            watch();
        }
        finish();
    }

  private:
    void tick() {
        top.reset = cycle < reset_until;
        serial.step(top, cycle);
        edge(1);
        edge(0);
        cycle++;
    }

    void edge(uint8_t level) {
        top.clk = level;
        top.eval();
#if VM_TRACE
        waves.dump(cycle * 10000 + (level ? 0 : 5000)); // Picoseconds at 100 MHz.
#endif
    }

    void watch() {
        // Until reset has gone through, the CPU drives the probes at random.
        if (cycle <= reset_until) {
            return;
        }
        recorder.sample(top, cycle);
        if (top.exit_valid) {
            if (serial.drained(cycle)) {
                reason = "exit " + std::to_string(top.exit_status);
            }
        } else if (top.bus_error) {
            reason = "bus " + std::to_string(top.bus & ~3u);
        } else if (top.idle && serial.drained(cycle) && serial.input.empty()) {
            sleep();
        } else if (cycle - std::max(serial.last_input, last_wake) > limit) {
            reason = "limit " + std::to_string(top.pc);
        }
    }

    void sleep() {
        while (reason.empty() && serial.input.empty() && cycle >= reset_until) {
            if (input_closed) {
                reason = "starved 0";
            } else {
                service(-1);
            }
        }
        last_wake = cycle;
    }

    // Moves bytes to and from the pipes. Never blocks on one of them, so neither side can stall.
    void service(int timeout_ms) {
        pollfd fds[] = {{control, POLLIN, 0},
                        {input_closed ? -1 : STDIN_FILENO, POLLIN, 0},
                        {serial.output.empty() ? -1 : STDOUT_FILENO, POLLOUT, 0}};
        if (poll(fds, 3, timeout_ms) <= 0) {
            return;
        }
        static char buffer[65536];
        if (fds[2].revents) {
            const ssize_t sent = write(STDOUT_FILENO, serial.output.data(), serial.output.size());
            if (sent >= 0 || errno != EAGAIN) {
                serial.output.erase(0, static_cast<size_t>(sent)); // All of it, if nobody reads.
            }
        }
        if (fds[1].revents) {
            const ssize_t count = read(STDIN_FILENO, buffer, sizeof buffer);
            input_closed = count == 0 || (count < 0 && errno != EAGAIN);
            serial.input.insert(serial.input.end(), buffer, buffer + std::max<ssize_t>(count, 0));
        }
        if (fds[0].revents) {
            const ssize_t count = read(control, buffer, sizeof buffer);
            if (count > 0) {
                accept(std::string(buffer, static_cast<size_t>(count)));
            } else {
                input_closed = abandoned = true;
                reason = reason.empty() ? "closed 0" : reason;
            }
        }
    }

    // The parent sends one command and awaits its answer, so a read holds exactly one.
    void accept(const std::string &line) {
        size_t digits = 0;
        const uint64_t after = std::stoull(line, &digits);
        const std::string command = line.substr(digits + 1, line.size() - digits - 2);
        if (after == 0) {
            perform(command);
        } else {
            schedule.emplace(cycle + after, command);
        }
        dprintf(control, "ok %" PRIu64 "\n", cycle);
    }

    void perform(const std::string &command) {
        std::istringstream words(command);
        std::string verb, name;
        words >> verb >> std::ws;
        if (verb == "reset") {
            reset_until = cycle + RESET_CYCLES;
        } else if (verb == "flip") {
            size_t offset = 0;
            unsigned mask = 0;
            words >> name >> offset >> mask;
            state.at(name).bytes[offset] ^= static_cast<uint8_t>(mask);
        } else if (verb == "dump") {
            std::getline(words, name);
            std::ofstream file(name, std::ios::binary);
            for (const auto &[key, storage] : state) {
                file << key << ' ' << storage.size << '\n';
                file.write(reinterpret_cast<const char *>(storage.bytes),
                           static_cast<std::streamsize>(storage.size));
            }
        }
    }

    void finish() {
        top.final();
#if VM_TRACE
        waves.close();
#endif
        recorder.close();
        while (!serial.output.empty() && !abandoned) {
            service(-1);
        }
        dprintf(control, "end %" PRIu64 " %s\n", cycle, reason.c_str());
    }

    Vbench top;
    Serial serial;
    Recorder recorder;
#if VM_TRACE
    VerilatedFstC waves;
#endif
    const int control;
    const uint64_t limit;
    std::map<std::string, Storage> state;
    std::multimap<uint64_t, std::string> schedule;
    std::string reason;
    uint64_t cycle = 0, last_wake = 0, reset_until = RESET_CYCLES;
    bool input_closed = false, abandoned = false;
};

} // namespace

int main(int argc, char **argv) {
    Options options;
    for (int i = 1; i < argc; i++) {
        const std::string argument = argv[i];
        const size_t equals = argument.find('=');
        options[argument.substr(0, equals)] = argument.substr(equals + 1);
    }
    signal(SIGPIPE, SIG_IGN);
    VerilatedContext context;
    context.commandArgs(argc, argv);
    context.randReset(2);
    context.randSeed(std::stoi(options["seed"]));
    context.traceEverOn(VM_TRACE);
    Harness(context, options).run();
    return 0;
}
