/* libhashquorum. cbindgen writes this file: change `src`, and run `make header`.
 *
 * Each function that can fail returns a status, and writes its reason to `error`, which may be
 * NULL. Bytes and text are a pointer and a length: text is UTF-8 and needs no NUL, and the pointer
 * may be NULL if the length is 0. No call keeps a pointer that it was given.
 *
 * A handle that comes through `out` is yours to free, and is NULL after a failure. What a handle's
 * functions point to lives until that handle is freed. Threads may share a handle wherever it is
 * passed as `const`.
 */

#ifndef HASHQUORUM_H
#define HASHQUORUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define HQ_MUST_USE __attribute__((warn_unused_result))
#else
#define HQ_MUST_USE
#endif

// The size of a reason, with its NUL.
#define HQ_MESSAGE_SIZE 2048

// How a call ended. The numbers are the commands' exit statuses.
typedef enum {
  // Done, or accepted. Nothing else means accepted.
  HQ_OK = 0,
  // The proof, signature or hand-over does not establish what was asked, or makes no proof.
  HQ_REFUSED = 1,
  // The call is at fault, or the machine: a missing option, a malformed committee.
  HQ_CANNOT_RUN = 2,
} hq_status;

// An option of a request. Each means what the commands' option of that name does. Setting one
// again replaces its value, unless it says otherwise.
typedef enum {
  // Set by hq_request_add_committee. Trusted if alone; beside an id or a trust file it only
  // gives weights.
  HQ_COMMITTEE = 1,
  // 32 bytes: the id to trust.
  HQ_COMMITTEE_ID = 2,
  // Text: "11", "weight:500", "2/3", "67%" or "over:2/3".
  HQ_THRESHOLD = 3,
  // A trust file.
  HQ_TRUST = 4,
  // 32 bytes: what must have been signed.
  HQ_MESSAGE = 5,
  // The signed file, in place of a message. Each call hashes its next piece and keeps none.
  // Once a call has used the file, setting it fails: another file needs a new request.
  HQ_FILE = 6,
  // Text: what the file is signed for.
  HQ_PURPOSE = 7,
  // Number, 0 or 1: accept whatever was signed, if every claim reaches the threshold.
  HQ_ANY_MESSAGE = 8,
  // Number: the slot at which it must have been signed.
  HQ_SLOT = 9,
  // Number, 0 or 1: accept a committee that has handed over, although its keys may have leaked.
  HQ_ALLOW_RETIRED = 10,
  // A public.json, whose key is trusted.
  HQ_SIGNER = 11,
  // The bytes of a key to trust. It needs HQ_SUITE.
  HQ_PUBLIC_KEY = 12,
  // Text: "poseidon2", "lean", "goldilocks" or "keccak".
  HQ_SUITE = 13,
  // Text: "xmss", the default, or "bpqs".
  HQ_KIND = 14,
  // The checkpoint that a BPQS key's earlier signature gave.
  HQ_CHECKPOINT = 15,
  // Number: the first slot of the first term.
  HQ_FIRST_SLOT = 16,
  // Text: the end of the first term, as "2027-06-30" or "2027-06-30T12:00:00Z".
  HQ_EXPIRES = 17,
  // A hand-over's proof. Each call adds one.
  HQ_HANDOVER_PROOF = 18,
  // 32 bytes: the id at which the hand-overs must end. With it, an expired term may hand over.
  HQ_EXPECT_ID = 19,
  // Text: the threshold at which they must end.
  HQ_EXPECT_THRESHOLD = 20,
  // A proof to merge. Each call adds one.
  HQ_PROOF = 21,
  // A signatures.jsonl to merge in. Each call adds one.
  HQ_SIGNATURES = 22,
  // What `hq-signer handover` wrote: prove only that, and make a hand-over's proof.
  HQ_HANDOVER = 23,
  // Text: "fast", "balanced", the default, or "small".
  HQ_PROFILE = 24,
  // Number: the bytes of memory to stay under, by proving in parts.
  HQ_MAX_MEMORY = 25,
  // Number, 0 or 1: refuse if a line is skipped, or a member signed two messages at one slot.
  HQ_STRICT = 26,
} hq_option;

// The members' keys and weights. It never changes.
typedef struct hq_committee hq_committee;

// What a call established or made. It exists only after HQ_OK, and never changes.
typedef struct hq_result hq_result;

// The options of a call. It can serve any number of calls.
//
// If setting an option fails, every later use of the request fails in the same way. So it is
// enough to check the call's own status, and no option is ever dropped unnoticed.
typedef struct hq_request hq_request;

// Room for a reason. It needs no setting up and no freeing.
typedef struct {
  // One line of UTF-8, ended by a NUL. It is empty after HQ_OK.
  char message[HQ_MESSAGE_SIZE];
} hq_error;

// These members signed this message at this slot.
typedef struct {
  // The slot signed at.
  uint32_t slot;
  // The message signed.
  uint8_t message[32];
  // Their positions in the committee, rising.
  const uint32_t *signers;
  // How many they are.
  size_t signer_count;
  // The sum of their weights in decimal, since it may not fit 64 bits; NULL if it is not known.
  const char *weight;
} hq_claim;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Reads a committee.json, or a lean chain's genesis config.yaml.
HQ_MUST_USE
hq_status hq_committee_read(const void *file,
                            size_t len,
                            hq_committee **out,
                            hq_error *error);

// The 32 bytes of its id; NULL for NULL.
const uint8_t *hq_committee_id(const hq_committee *committee);

// What looked wrong in its file, such as a misspelt field: a line for each, or "".
const char *hq_committee_warnings(const hq_committee *committee);

// Frees it, or does nothing for NULL. A request that was given it stays valid.
void hq_committee_free(hq_committee *committee);

// The report as one JSON object, with the fields of the command's `--json`; NULL for NULL.
const char *hq_result_json(const hq_result *result);

// The file that the call made, and its length: a proof, a trust file or a checkpoint. NULL and 0
// if it made none.
const uint8_t *hq_result_bytes(const hq_result *result, size_t *len);

// The claims of the proof that was accepted or made, and their number. NULL and 0 for other calls.
const hq_claim *hq_result_claims(const hq_result *result, size_t *count);

// What the command would warn of, such as a skipped signature: a line for each, or "".
const char *hq_result_warnings(const hq_result *result);

// Frees it, or does nothing for NULL.
void hq_result_free(hq_result *result);

// Proves what a signatures.jsonl holds, as `hq-aggregator prove` does. The result's bytes are the
// proof. A bad line is skipped, and listed in the result's warnings and JSON.
//
// Needs HQ_COMMITTEE. HQ_THRESHOLD leaves out the claims with less support. Also takes
// HQ_HANDOVER, HQ_PROFILE, HQ_MAX_MEMORY and HQ_STRICT.
HQ_MUST_USE
hq_status hq_prove(const hq_request *request,
                   const void *signatures,
                   size_t len,
                   hq_result **out,
                   hq_error *error);

// Merges proofs, and any signatures, into one proof, as `hq-aggregator merge` does.
//
// Needs HQ_COMMITTEE and HQ_PROOF. Also takes HQ_SIGNATURES, HQ_THRESHOLD, HQ_PROFILE,
// HQ_MAX_MEMORY and HQ_STRICT.
HQ_MUST_USE hq_status hq_merge(const hq_request *request, hq_result **out, hq_error *error);

// Makes a request with no options.
hq_status hq_request_new(hq_request **out, hq_error *error);

// Sets an hq_option that is bytes, text or a file's contents.
hq_status hq_request_set(hq_request *request,
                         uint32_t option,
                         const void *value,
                         size_t len,
                         hq_error *error);

// Sets an hq_option that is a number.
hq_status hq_request_set_number(hq_request *request,
                                uint32_t option,
                                uint64_t value,
                                hq_error *error);

// Sets HQ_COMMITTEE, without copying the members. Only hq_trust_update takes more than one.
hq_status hq_request_add_committee(hq_request *request,
                                   const hq_committee *committee,
                                   hq_error *error);

// Frees it, or does nothing for NULL.
void hq_request_free(hq_request *request);

// Pins a committee and its threshold. The result's bytes are the new trust file.
//
// Needs HQ_THRESHOLD, with HQ_COMMITTEE or HQ_COMMITTEE_ID. Also takes HQ_FIRST_SLOT, HQ_PURPOSE
// and HQ_EXPIRES.
HQ_MUST_USE hq_status hq_trust_init(const hq_request *request, hq_result **out, hq_error *error);

// Follows hand-overs, given in any order. The result's bytes are the trust file after them, to
// store in place of the old one. The request keeps the old one.
//
// Needs HQ_TRUST and HQ_HANDOVER_PROOF. Also takes HQ_EXPECT_ID, HQ_EXPECT_THRESHOLD, and each
// HQ_COMMITTEE whose weights are too many for its proof.
HQ_MUST_USE hq_status hq_trust_update(const hq_request *request, hq_result **out, hq_error *error);

// Reports on the newest committee of HQ_TRUST, and those before it.
HQ_MUST_USE hq_status hq_trust_show(const hq_request *request, hq_result **out, hq_error *error);

// Checks that enough of a committee signed, as `hq-verify proof` does.
//
// Needs HQ_TRUST, or else HQ_THRESHOLD with HQ_COMMITTEE or HQ_COMMITTEE_ID; and one of
// HQ_MESSAGE, HQ_FILE and HQ_ANY_MESSAGE. Also takes HQ_PURPOSE, HQ_SLOT and HQ_ALLOW_RETIRED.
HQ_MUST_USE
hq_status hq_verify_proof(const hq_request *request,
                          const void *proof,
                          size_t len,
                          hq_result **out,
                          hq_error *error);

// Checks the line that `hq-signer sign` printed, as `hq-verify signature` does.
//
// Needs one of HQ_SIGNER, HQ_COMMITTEE and HQ_PUBLIC_KEY; and HQ_MESSAGE or HQ_FILE. Also takes
// HQ_SUITE, HQ_KIND, HQ_PURPOSE, HQ_SLOT and HQ_CHECKPOINT. For a BPQS key, the result's bytes
// are the next checkpoint.
HQ_MUST_USE
hq_status hq_verify_signature_line(const hq_request *request,
                                   const void *line,
                                   size_t len,
                                   hq_result **out,
                                   hq_error *error);

// As hq_verify_signature_line, for a signature's own bytes. Needs HQ_SLOT, and one key to trust.
HQ_MUST_USE
hq_status hq_verify_signature(const hq_request *request,
                              const void *signature,
                              size_t len,
                              hq_result **out,
                              hq_error *error);

// The library's version, such as "0.1.0".
const char *hq_version(void);

// The vector instructions that it was built for: "AVX-512", "AVX2", "NEON" or "none".
const char *hq_vector_instructions(void);

// Whether it can prove and merge. A verify-only build cannot.
bool hq_has_prover(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HASHQUORUM_H */
