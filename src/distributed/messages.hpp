#pragma once

#include <string>
#include <vector>

#include <weft/backend/storage.hpp>
#include <weft/distributed/communicator.hpp>

namespace weft::inline WEFT_ABI::detail {

/// Throws unless `status` is MPI_SUCCESS.
void check_mpi(int status, const char* call);

bool is_mpi_running();

/// Gives every rank the text of `root`.
void broadcast_text(const distributed::communicator& ranks, std::string& text, int root);

/// Throws on all ranks unless they describe their arguments in the same words.
void require_agreement(const distributed::communicator& ranks, const char* operation, const std::string& own);

/// Bytes to or from one rank, and where they lie in a buffer.
struct message {
  int peer;
  index_t offset, bytes;
};

/// Halos take all the tags from their first on.
enum class message_tag : std::int16_t { blocks, states, records, first_of_halos };

/// Messages in flight. If it dies before they arrive, their buffers are never freed.
class message_set {
 public:
  explicit message_set(distributed::communicator ranks) : ranks_(std::move(ranks)) {}
  message_set(const message_set&) = delete;
  message_set& operator=(const message_set&) = delete;
  ~message_set();

  void send(message_tag tag, const storage& buffer, const message& part) { post(tag, buffer, part, false); }
  void receive(message_tag tag, const storage& buffer, const message& part) { post(tag, buffer, part, true); }

  /// Throws if a message was not of the expected length.
  void wait(const char* operation);

 private:
  struct posted {
    storage buffer;
    int peer, bytes;
    bool is_incoming;
  };

  void post(message_tag tag, const storage& buffer, const message& part, bool is_incoming);

  distributed::communicator ranks_;
  std::vector<MPI_Request> requests_;
  std::vector<posted> posted_;
};

}  // namespace weft::inline WEFT_ABI::detail
