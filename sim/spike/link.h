// The plug-in's side of the pipes and control socket that sim/verilator/harness.cpp describes.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <deque>
#include <map>
#include <string>
#include <utility>

class link_t {
  public:
    std::deque<uint8_t> input;
    std::string output;
    bool input_closed = false;
    // Commands by the instruction count at which they are due, and one that awaits its answer.
    std::multimap<uint64_t, std::string> schedule;
    bool answer_owed = false;

    // Without a control socket (-1), the run's end is reported on standard error.
    explicit link_t(int control_socket) : control(control_socket) {
        signal(SIGPIPE, SIG_IGN);
        if (control >= 0)
            fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
    }

    // Moves what can be moved, after waiting for something if `wait`. Ends with the parent.
    void service(uint64_t now, bool wait) {
        pollfd fds[] = {{output.empty() ? -1 : STDOUT_FILENO, POLLOUT, 0},
                        {input_closed ? -1 : STDIN_FILENO, POLLIN, 0},
                        {control, POLLIN, 0}};
        if (poll(fds, 3, wait ? -1 : 0) <= 0)
            return;
        if (fds[0].revents)
            send();
        if (fds[1].revents) {
            const std::string bytes = receive(STDIN_FILENO);
            input.insert(input.end(), bytes.begin(), bytes.end());
            input_closed = bytes.empty();
        }
        if (fds[2].revents) {
            const std::string line = receive(control);
            if (line.empty())
                quit(0);
            const size_t space = line.find(' ');
            schedule.emplace(now + std::stoull(line), line.substr(space + 1));
            answer_owed = true;
        }
    }

    void answer(uint64_t now) {
        if (std::exchange(answer_owed, false))
            dprintf(control, "ok %" PRIu64 "\n", now);
    }

    [[noreturn]] void end(uint64_t now, const char *reason, uint32_t detail) {
        for (answer(now); !output.empty(); answer(now))
            service(now, true);
        const int report = control < 0 ? STDERR_FILENO : control;
        dprintf(report, "end %" PRIu64 " %s %" PRIu32 "\n", now, reason, detail);
        quit(std::string(reason) == "exit" && detail < 256 ? detail : 2);
    }

  private:
    const int control;

    static std::string receive(int fd) {
        static char buffer[65536];
        return std::string(buffer, std::max<ssize_t>(read(fd, buffer, sizeof buffer), 0));
    }

    void send() {
        const ssize_t sent = write(STDOUT_FILENO, output.data(), output.size());
        if (sent >= 0)
            output.erase(0, sent);
        else if (errno != EAGAIN)
            output.clear();
    }

    [[noreturn]] static void quit(int status) {
        fflush(nullptr); // Spike's log.
        _exit(status);
    }
};
