/* The copier for NVDEC and NVENC. Their frames are CUDA's memory, and CUDA imports Weft's. */
#include "media/ffmpeg/hardware.h"

#if WEFT_HAS_CUDA

#define FFNV_LOG_FUNC(context, ...) av_log(context, AV_LOG_ERROR, __VA_ARGS__)
#define FFNV_DEBUG_LOG_FUNC(...)
#include <ffnvcodec/dynlink_loader.h>
#include <libavutil/hwcontext_cuda.h>
#include <unistd.h>

/* It belongs to FFmpeg's device, which a codec or a frame may keep alive after the copier is closed. */
typedef struct cuda_session {
  CudaFunctions *api;
  CUdevice device;
  CUcontext context;
  CUstream stream;
} cuda_session;

static int checked(const cuda_session *session, CUresult result) {
  const char *reason = "an unknown error";
  if (result == CUDA_SUCCESS)
    return 0;
  session->api->cuGetErrorString(result, &reason);
  av_log(NULL, AV_LOG_ERROR, "CUDA: %s\n", reason);
  return AVERROR_EXTERNAL;
}

#define CUDA(session, function, ...) checked(session, (session)->api->function(__VA_ARGS__))

static cuda_session *session_of(const frame_copier *copier) {
  return ((AVHWDeviceContext *)copier->device->data)->user_opaque;
}

static int enter(const cuda_session *session) {
  return CUDA(session, cuCtxPushCurrent, session->context);
}

/* Gives the thread back the context that it had, and passes a result on. */
static int leave(const cuda_session *session, int result) {
  CUcontext left;
  session->api->cuCtxPopCurrent(&left);
  return result;
}

/* ---- Opening ---- */

static void end_session(AVHWDeviceContext *device) {
  cuda_session *session = device->user_opaque;
  if (session->stream && enter(session) == 0)
    leave(session, CUDA(session, cuStreamDestroy, session->stream));
  if (session->context)
    session->api->cuDevicePrimaryCtxRelease(session->device);
  cuda_free_functions(&session->api);
  free(session);
}

static int find_device(cuda_session *session, const gpu_identity *gpu) {
  int count;
  AV_TRY(CUDA(session, cuInit, 0));
  AV_TRY(CUDA(session, cuDeviceGetCount, &count));
  for (int i = 0; i < count; i++) {
    CUuuid id;
    AV_TRY(CUDA(session, cuDeviceGet, &session->device, i));
    AV_TRY(CUDA(session, cuDeviceGetUuid, &id, session->device));
    if (!memcmp(id.bytes, gpu->device_id, GPU_ID_BYTES))
      return 0;
  }
  return AVERROR(ENODEV);
}

/* All videos share the GPU's primary context, since each further one takes time to make and has to take turns
 * with the others. Its waits sleep, unless the host program is using it and has chosen otherwise. Each video
 * has its own stream, so that none queues behind another's decoder. */
static int start_session(cuda_session *session, const gpu_identity *gpu) {
  if (cuda_load_functions(&session->api, NULL) < 0 || !session->api->cuImportExternalMemory)
    return AVERROR(ENODEV);
  AV_TRY(find_device(session, gpu));
  unsigned flags;
  int is_active;
  AV_TRY(CUDA(session, cuDevicePrimaryCtxGetState, session->device, &flags, &is_active));
  if (!is_active)
    session->api->cuDevicePrimaryCtxSetFlags(session->device, CU_CTX_SCHED_BLOCKING_SYNC);
  AV_TRY(CUDA(session, cuDevicePrimaryCtxRetain, &session->context, session->device));
  AV_TRY(enter(session));
  return leave(session, CUDA(session, cuStreamCreate, &session->stream, CU_STREAM_NON_BLOCKING));
}

static int open_device(frame_copier *copier, const gpu_identity *gpu) {
  if (!(copier->device = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA)))
    return AVERROR(ENOSYS);
  AVHWDeviceContext *device = (AVHWDeviceContext *)copier->device->data;
  cuda_session *session = device->user_opaque = calloc(1, sizeof *session);
  if (!session)
    return AVERROR(ENOMEM);
  device->free = end_session;
  AV_TRY(start_session(session, gpu));
  AVCUDADeviceContext *cuda = device->hwctx;
  cuda->cuda_ctx = session->context;
  cuda->stream = session->stream;
  return av_hwdevice_ctx_init(copier->device);
}

/* ---- Memory ---- */

static int map_memory(const cuda_session *session, int descriptor, uint64_t bytes, imported_memory *memory) {
  CUDA_EXTERNAL_MEMORY_HANDLE_DESC source = {
      .type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, .handle.fd = descriptor, .size = bytes};
  CUDA_EXTERNAL_MEMORY_BUFFER_DESC whole = {.size = bytes};
  CUexternalMemory handle;
  CUdeviceptr address;
  AV_TRY(CUDA(session, cuImportExternalMemory, &handle, &source));
  memory->handle = (uintptr_t)handle;
  AV_TRY(CUDA(session, cuExternalMemoryGetMappedBuffer, &address, handle, &whole));
  memory->buffer = address;
  return 0;
}

static int import_memory(frame_copier *copier, int descriptor, gpu_allocation allocation,
                         imported_memory *memory) {
  const cuda_session *session = session_of(copier);
  int result = enter(session);
  if (result == 0)
    result = leave(session, map_memory(session, descriptor, allocation.bytes, memory));
  if (!memory->handle)
    close(descriptor);
  return result;
}

static void forget(frame_copier *copier, imported_memory memory) {
  const cuda_session *session = session_of(copier);
  if (!memory.handle || enter(session) < 0)
    return;
  if (memory.buffer)
    session->api->cuMemFree(memory.buffer);
  leave(session, CUDA(session, cuDestroyExternalMemory, (CUexternalMemory)(uintptr_t)memory.handle));
}

static CUDA_MEMCPY2D plane_copy(const frame_copy *copy, int plane) {
  plane_place place = copy->planes[plane];
  CUdeviceptr shared = copy->memory.buffer + place.offset;
  CUdeviceptr own = (CUdeviceptr)(uintptr_t)copy->frame->data[plane];
  size_t own_stride = (size_t)copy->frame->linesize[plane];
  return (CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                         .srcDevice = copy->to_frame ? shared : own,
                         .srcPitch = copy->to_frame ? place.stride : own_stride,
                         .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                         .dstDevice = copy->to_frame ? own : shared,
                         .dstPitch = copy->to_frame ? own_stride : place.stride,
                         .WidthInBytes = (size_t)place.width * place.sample_bytes,
                         .Height = place.height};
}

static int copy_planes(const cuda_session *session, const frame_copy *copy) {
  if (!copy->to_frame)
    AV_TRY(CUDA(session, cuMemcpyHtoDAsync, copy->memory.buffer, copy->header, copy->header_bytes,
                session->stream));
  for (int i = 0; i < copy->plane_count; i++) {
    CUDA_MEMCPY2D plane = plane_copy(copy, i);
    AV_TRY(CUDA(session, cuMemcpy2DAsync, &plane, session->stream));
  }
  return CUDA(session, cuStreamSynchronize, session->stream);
}

static int copy_frame(frame_copier *copier, const frame_copy *copy) {
  const cuda_session *session = session_of(copier);
  AV_TRY(enter(session));
  return leave(session, copy_planes(session, copy));
}

static void close_copier(frame_copier *copier) {
  av_buffer_unref(&copier->device);
  free(copier);
}

frame_copier *cuda_open_copier(const gpu_identity *gpu) {
  frame_copier *copier = malloc(sizeof *copier);
  if (!copier)
    return NULL;
  *copier =
      (frame_copier){.import = import_memory, .forget = forget, .copy = copy_frame, .close = close_copier};
  if (open_device(copier, gpu) >= 0)
    return copier;
  close_copier(copier);
  return NULL;
}

#else

frame_copier *cuda_open_copier(const gpu_identity *gpu) {
  (void)gpu;
  return NULL;
}

#endif
