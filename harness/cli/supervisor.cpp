#include "harness/cli/supervisor.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <map>

#include "core/fail.hpp"

namespace crosspass {
namespace {

constexpr std::size_t most_casualties = 50;
constexpr std::size_t journal_bytes = std::size_t{32} << 20;

/// Memory that the supervisor and its workers share. Only the pages that are touched exist.
struct Board {
  std::atomic<bool> interrupted;
  std::atomic<Clock::rep> guarded_since;  ///< 0 outside any case.
  std::atomic<std::uint64_t> outputs_written;
  std::atomic<std::size_t> journal_end;
  char case_name[1024];
  char journal[journal_bytes];  ///< Results files, each ended by a zero.
};

std::string board_name(const std::string& name) { return name.substr(0, sizeof Board::case_name - 1); }

class ForkedWorker final : public Worker {
 public:
  ForkedWorker(Board& board, const std::map<std::string, std::string>& casualties, Clock::time_point started)
      : board_(board), casualties_(casualties), started_(started), replay_end_(board.journal_end) {}

  [[nodiscard]] bool interrupted() const override { return board_.interrupted; }
  [[nodiscard]] Seconds elapsed() const override { return Clock::now() - started_; }

  bool claim_output() override {
    if (++outputs_ <= board_.outputs_written) return false;
    board_.outputs_written = outputs_;
    return true;
  }

  void guard(const std::string& name, const std::function<void()>& work) override {
    const std::string short_name = board_name(name);
    if (const auto casualty = casualties_.find(short_name); casualty != casualties_.end())
      fail(ErrorCode::driver, "{}", casualty->second);

    const auto leave = [outer = std::string(board_.guarded_since != 0 ? board_.case_name : "")](
                           ForkedWorker* worker) { worker->announce(outer); };
    const std::unique_ptr<ForkedWorker, decltype(leave)> scope(this, leave);
    announce(short_name);
    work();
  }

  Results remember(const std::function<Results()>& work) override {
    if (replayed_ < replay_end_) {
      const std::string_view record = board_.journal + replayed_;
      replayed_ += record.size() + 1;
      return parse_results(record, "the journal");
    }
    Results results = work();
    const std::string record = to_json_text(results);
    journal_full_ |= board_.journal_end + record.size() >= journal_bytes;
    if (!journal_full_) {
      std::memcpy(board_.journal + board_.journal_end, record.c_str(), record.size() + 1);
      board_.journal_end += record.size() + 1;
    }
    return results;
  }

 private:
  void announce(const std::string& name) {
    board_.guarded_since = 0;
    std::memcpy(board_.case_name, name.c_str(), name.size() + 1);
    if (!name.empty()) board_.guarded_since = Clock::now().time_since_epoch().count();
  }

  Board& board_;
  const std::map<std::string, std::string>& casualties_;
  Clock::time_point started_;
  std::size_t replay_end_;
  std::size_t replayed_ = 0;
  bool journal_full_ = false;
  std::uint64_t outputs_ = 0;
};

struct Ending {
  int status = 0;  ///< As waitpid gives it.
  bool timed_out = false;
};

Ending watch(pid_t worker, Board& board, Seconds timeout, const sigset_t& signals) {
  Ending ending;
  while (waitpid(worker, &ending.status, WNOHANG) != worker) {
    const timespec interval{0, 50'000'000};
    const int signal = sigtimedwait(&signals, nullptr, &interval);
    if ((signal == SIGINT || signal == SIGTERM) && board.interrupted.exchange(true)) kill(worker, SIGKILL);

    const Clock::rep since = board.guarded_since;
    if (since != 0 && Clock::now().time_since_epoch() - Clock::duration(since) > timeout) {
      ending.timed_out = true;
      kill(worker, SIGKILL);
    }
  }
  return ending;
}

std::string cause_of(const Ending& ending, Seconds timeout) {
  if (ending.timed_out) return fmt::format("it did not finish within {:g} s (--timeout)", timeout.count());
  if (WIFEXITED(ending.status))
    return fmt::format("the driver ended the process (status {})", WEXITSTATUS(ending.status));
  const int signal = WTERMSIG(ending.status);
  return fmt::format("it crashed the process ({}{})", strsignal(signal),
                     signal == SIGKILL ? ", as when memory runs out" : "");
}

}  // namespace

int supervise(Seconds timeout, const std::function<int(Worker&)>& work) {
  void* shared =
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  Board& board = *static_cast<Board*>(shared);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&signals, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, nullptr);

  Clock::time_point started = Clock::now();
  const pid_t supervisor = getpid();
  std::map<std::string, std::string> casualties;
  while (true) {
    board.guarded_since = 0;
    const pid_t pid = fork();
    if (pid < 0) fail(ErrorCode::driver, "cannot start a worker process: {}", std::strerror(errno));
    if (pid == 0) {
      // The worker keeps the signals blocked, and hears of them through the board.
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != supervisor) _exit(interrupted_status);
      ForkedWorker worker(board, casualties, started);
      return work(worker);
    }

    const Ending ending = watch(pid, board, timeout, signals);
    const bool in_case = board.guarded_since != 0;
    if (WIFEXITED(ending.status) && !in_case) return WEXITSTATUS(ending.status);
    if (board.interrupted) return interrupted_status;
    if (WIFSIGNALED(ending.status) && WTERMSIG(ending.status) == SIGPIPE) return 128 + SIGPIPE;
    if (!in_case)
      fail(ErrorCode::driver, "a driver failed outside any one case: {}", cause_of(ending, timeout));
    if (ending.timed_out) started += std::chrono::duration_cast<Clock::duration>(timeout);
    casualties[board.case_name] = cause_of(ending, timeout);
    if (casualties.size() > most_casualties)
      fail(ErrorCode::driver, "giving up after {} cases crashed or hung", most_casualties);
  }
}

}  // namespace crosspass
