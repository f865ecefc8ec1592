// Generated from rust/ffi along with include/sinew.h, which has the comments. To renew both:
//     SINEW_UPDATE_HEADER=1 cargo test -p sinew-ffi --test header
// Every type is blittable and nothing calls back, so Mono and IL2CPP have nothing to marshal.

using System.Runtime.InteropServices;

namespace Sinew.Native
{
    public enum SinewStatus
    {
        Ok = 0,
        Pending = 1,
        Cancelled = 2,
        NullPointer = 3,
        InvalidHandle = 4,
        BadStructSize = 5,
        InvalidArgument = 6,
        InvalidInput = 7,
        AlreadyRigged = 8,
        Unsupported = 9,
        LimitExceeded = 10,
        Io = 11,
        BufferTooSmall = 12,
        NoResult = 13,
        Internal = 14,
        Device = 15,
        NotFinite = 16,
        MissingBones = 17,
        Busy = 18,
    }

    public enum SinewAxis
    {
        Auto = 0,
        PositiveX = 1,
        NegativeX = 2,
        PositiveY = 3,
        NegativeY = 4,
        PositiveZ = 5,
        NegativeZ = 6,
    }

    public enum SinewHandedness
    {
        Right = 0,
        Left = 1,
    }

    public enum SinewVrmVersion
    {
        Auto = 0,
        Zero = 1,
        One = 2,
    }

    public enum SinewMethod
    {
        Auto = 0,
        Geometric = 1,
        Unirig = 2,
        Puppeteer = 3,
        Learned = 4,
    }

    public enum SinewDevice
    {
        Auto = 0,
        Cpu = 1,
        Cuda = 2,
    }

    public enum SinewPrecision
    {
        F16 = 0,
        F32 = 1,
        Int8 = 2,
    }

    public enum SinewSearch
    {
        Published = 0,
        Greedy = 1,
        Beams = 2,
        Sampled = 3,
    }

    public enum SinewPlan
    {
        Auto = 0,
        Biped = 1,
        Quadruped = 2,
        Avian = 3,
        Aquatic = 4,
        Serpent = 5,
        Hexapod = 6,
        Octopod = 7,
        Other = 8,
    }

    public enum SinewNames
    {
        Mixamo = 0,
        Unity = 1,
        Unreal = 2,
        Vrm = 3,
        Cc4 = 4,
        Tripo = 5,
    }

    public enum SinewExistingRig
    {
        Refuse = 0,
        Replace = 1,
        Keep = 2,
    }

    public enum SinewModelFormat
    {
        Glb = 0,
        Vrm = 1,
        Fbx = 2,
    }

    public enum SinewJointKind
    {
        Body = 0,
        Spring = 1,
        Twist = 2,
        Helper = 3,
    }

    public enum SinewFaceSet
    {
        Arkit = 0,
        Mediapipe = 1,
        Visemes = 2,
        Vrm = 3,
    }

    public enum SinewFaceView
    {
        Sheet = 0,
        Parts = 1,
    }

    public enum SinewShapeSource
    {
        Generated = 0,
        Kept = 1,
        Reused = 2,
        Mixed = 3,
        Empty = 4,
    }

    public enum SinewPin
    {
        Free = 0,
        Rotation = 1,
        Place = 2,
        Grip = 3,
    }

    public enum SinewSolver
    {
        Exact = 0,
        Realtime = 1,
        Field = 2,
    }

    public enum SinewOutcome
    {
        Clear = 0,
        Corrected = 1,
        Overlapping = 2,
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewLibraryInfo
    {
        public nuint size;
        public byte* version;
        public uint api_version;
        public uint features;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewContextOptions
    {
        public nuint size;
        public double metres_per_unit;
        public uint up;
        public uint forward;
        public uint handedness;
        public uint threads;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewContext
    {
        public ulong id;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewJoint
    {
        public nuint size;
        public byte* name;
        public byte* role;
        public int parent;
        public uint kind;
        public uint weightless;
        public uint has_tail;
        public fixed float position[3];
        public fixed float rotation[4];
        public fixed float tail[3];
        public fixed float local_position[3];
        public fixed float local_rotation[4];
        public fixed float inverse_bind[16];
        public float length;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewNetworkOptions
    {
        public nuint size;
        public byte* models;
        public ulong seed;
        public uint device;
        public uint precision;
        public uint search;
        public uint beams;
        public byte* weights;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewMorph
    {
        public nuint size;
        public byte* name;
        public float* offsets;
        public nuint count;
        public uint* vertices;
        public nuint first_vertex;
        public float* normals;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewFaceOptions
    {
        public nuint size;
        public SinewMorph* morphs;
        public nuint morph_count;
        public float* normals;
        public byte* edits;
        public float* strengths;
        public byte* overwrite;
        public uint up;
        public uint forward;
        public uint reuse;
        public uint turn_normals;
        public uint visemes;
        public uint presets;
        public uint device;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewGaitOptions
    {
        public nuint size;
        public uint plan;
        public uint up;
        public uint forward;
        public uint root_motion;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewLevel
    {
        public nuint size;
        public nuint triangle_count;
        public uint influences;
        public uint drop_fingers;
        public uint drop_twist;
        public uint drop_face;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewLodOptions
    {
        public nuint size;
        public SinewLevel* levels;
        public nuint level_count;
        public uint split_head;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewExportOptions
    {
        public nuint size;
        public uint vrm_version;
        public uint no_toon;
        public float shade;
        public float outline;
        public float height;
        public uint reserved;
        public byte* meta;
        public byte* thumbnail;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewRigSteps
    {
        public nuint size;
        public SinewFaceOptions* face;
        public SinewGaitOptions* gaits;
        public SinewLodOptions* lods;
        public SinewExportOptions* vrm;
        public uint open_face;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewRigOptions
    {
        public nuint size;
        public uint method;
        public uint plan;
        public uint up;
        public uint forward;
        public uint names;
        public uint existing_rig;
        public uint twist;
        public uint attachments;
        public uint max_bones;
        public uint influences;
        public byte* edits;
        public SinewJoint* skeleton;
        public nuint skeleton_joint_count;
        public byte** reserved_names;
        public nuint reserved_name_count;
        public SinewNetworkOptions* networks;
        public SinewJoint* prefix;
        public nuint prefix_joint_count;
        public uint skin_method;
        public SinewRigSteps* steps;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewSkinOptions
    {
        public nuint size;
        public uint influences;
        public byte* edits;
        public SinewNetworkOptions* networks;
        public uint method;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewPreviewOptions
    {
        public nuint size;
        public uint tile_size;
        public uint up;
        public uint forward;
        public byte* title;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewPart
    {
        public nuint size;
        public byte* name;
        public byte* material;
        public nuint first_vertex;
        public nuint vertex_count;
        public nuint first_triangle;
        public nuint triangle_count;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewMesh
    {
        public nuint size;
        public float* positions;
        public nuint position_stride;
        public nuint vertex_count;
        public uint* indices;
        public nuint triangle_count;
        public SinewPart* parts;
        public nuint part_count;
        public SinewJoint* joints;
        public nuint joint_count;
        public nuint influences;
        public ushort* weight_joints;
        public float* weights;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewJob
    {
        public ulong id;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewFiles
    {
        public nuint size;
        public byte* input;
        public byte* output;
        public byte* preview;
        public byte* edits;
        public byte* skeleton;
        public byte* weights_from_file;
        public byte* weights_from_part;
        public byte* prefix;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewProgress
    {
        public nuint size;
        public float fraction;
        public fixed byte stage[60];
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewFolderOptions
    {
        public nuint size;
        public ulong memory;
        public uint format;
        public uint force;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewSummary
    {
        public nuint size;
        public nuint joint_count;
        public nuint vertex_count;
        public nuint influences;
        public nuint warning_count;
        public nuint picture_width;
        public nuint picture_height;
        public uint plan;
        public float confidence;
        public uint up;
        public uint forward;
        public uint humanoid;
        public uint symmetric;
        public uint method;
        public uint skin_method;
        public uint device;
        public uint fell_back;
        public nuint clip_count;
        public nuint copy_count;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewHumanJoint
    {
        public nuint size;
        public fixed byte bone[36];
        public fixed float local_position[3];
        public fixed float local_rotation[4];
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewFaceSummary
    {
        public nuint size;
        public nuint shape_count;
        public nuint landmark_count;
        public nuint part_count;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewFaceShape
    {
        public nuint size;
        public byte* name;
        public byte* reason;
        public nuint vertex_count;
        public uint source;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewLandmark
    {
        public nuint size;
        public byte* name;
        public fixed float position[3];
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewFacePart
    {
        public nuint size;
        public byte* kind;
        public byte* side;
        public nuint vertex_count;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewMaterial
    {
        public nuint size;
        public byte* pixels;
        public uint width;
        public uint height;
        public uint channels;
        public fixed float colour[3];
        public float roughness;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewSurface
    {
        public nuint size;
        public float* normals;
        public float* uvs;
        public float* colours;
        public SinewMorph* morphs;
        public nuint morph_count;
        public SinewMaterial* materials;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewOrigin
    {
        public fixed uint vertices[3];
        public fixed float shares[3];
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewPartOrigin
    {
        public uint part;
        public uint new_material;
        public uint head;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewCopy
    {
        public nuint size;
        public nuint level;
        public SinewMesh* mesh;
        public SinewSurface* surface;
        public SinewOrigin* places;
        public SinewOrigin* looks;
        public SinewPartOrigin* parts;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewTransform
    {
        public fixed float position[3];
        public fixed float rotation[4];
        public fixed float scale[3];
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewBone
    {
        public nuint size;
        public byte* name;
        public int parent;
        public SinewTransform rest;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewClip
    {
        public nuint size;
        public byte* name;
        public float* times;
        public nuint frame_count;
        public SinewTransform* poses;
        public SinewBone* bones;
        public nuint bone_count;
        public fixed float velocity[3];
        public uint loops;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewBakeOptions
    {
        public nuint size;
        public float crease;
        public float field_effort;
        public ulong seed;
        public SinewClip* seed_clips;
        public nuint seed_clip_count;
        public uint* left_out_joints;
        public nuint left_out_joint_count;
        public uint* left_out_parts;
        public nuint left_out_part_count;
        public byte* weights;
        public uint spring_method;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewControl
    {
        public nuint size;
        public uint bone;
        public uint pin;
        public float fade;
        public uint left_out;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewUntangleOptions
    {
        public nuint size;
        public uint solver;
        public float margin;
        public uint independent_frames;
        public uint free_contacts;
        public SinewControl* controls;
        public nuint control_count;
        public byte* blob;
        public nuint blob_length;
        public SinewBakeOptions* bake;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewFollowOptions
    {
        public nuint size;
        public byte* name;
        public float smoothing;
        public float field_of_view;
        public fixed float camera_position[3];
        public fixed float camera_forward[3];
        public fixed float camera_up[3];
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewRetargetOptions
    {
        public nuint size;
        public byte* file;
        public byte* only;
        public SinewUntangleOptions* untangle;
        public uint in_place;
        public uint free_feet;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewVideo
    {
        public nuint size;
        public byte* path;
        public byte* ffmpeg;
        public byte* pixels;
        public nuint width;
        public nuint height;
        public nuint frame_count;
        public float frames_per_second;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewVrmSpring
    {
        public nuint size;
        public float stiffness;
        public float drag_force;
        public float gravity_power;
        public fixed float gravity_dir[3];
        public float hit_radius;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewSpring
    {
        public nuint size;
        public uint bone;
        public int neighbour;
        public uint ignored_colliders;
        public fixed float span[3];
        public float stiffness;
        public float drag;
        public float shelter;
        public fixed float gravity[3];
        public uint sags;
        public float radius;
        public float cone;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewCapsule
    {
        public nuint size;
        public uint bone;
        public fixed float start[3];
        public fixed float end[3];
        public float radius;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewCharacterOptions
    {
        public nuint size;
        public SinewBone* bones;
        public nuint bone_count;
        public SinewSpring* springs;
        public nuint spring_count;
        public SinewCapsule* colliders;
        public nuint collider_count;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewCharacter
    {
        public ulong id;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewCharacterInfo
    {
        public nuint size;
        public nuint bone_count;
        public nuint spring_count;
        public nuint collider_count;
        public nuint capsule_count;
        public nuint limit_count;
        public nuint hull_count;
        public nuint hull_point_count;
        public float longest_side;
        public uint has_field;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewLimit
    {
        public nuint size;
        public uint bone;
        public uint hinge;
        public fixed float axes[4];
        public fixed float parent_axes[4];
        public fixed float min[3];
        public fixed float max[3];
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewHull
    {
        public nuint size;
        public nuint first_point;
        public nuint point_count;
        public uint bone;
        public float padding;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewInstance
    {
        public ulong id;
    }

    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct SinewStep
    {
        public nuint size;
        public SinewInstance instance;
        public SinewTransform* pose;
        public nuint bone_count;
        public float seconds;
        public uint flags;
        public float margin;
        public float fade;
        public SinewControl* controls;
        public nuint control_count;
        public fixed double world_position[3];
        public fixed float world_rotation[4];
        public fixed float world_scale[3];
        public uint status;
        public uint outcome;
        public uint reserved;
    }

    public static unsafe class Api
    {
        public const string LibraryName = "sinew";
        public const uint ApiVersion = 8;
        public const uint FeatureBake = 1;
        public const uint FeatureCuda = 2;
        public const uint Forever = 4294967295;
        public const uint TurnCount = 9;
        public const uint ShapeCount = 52;
        public const uint MediapipeCount = 52;
        public const uint VisemeCount = 15;
        public const uint VrmPresetCount = 18;
        public const uint StepNoCorrection = 1;
        public const uint StepNoTwist = 2;
        public const uint StepNoSprings = 4;
        public const uint StepTeleported = 8;
        public const uint StepReset = 16;

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_status_name(uint status, byte** name);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_get_library_info(SinewLibraryInfo* info);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_context_options_default(SinewContextOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_context_create(SinewContextOptions* options, SinewContext* context);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_context_destroy(SinewContext context);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_context_get_message(SinewContext context, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_rig_options_default(SinewRigOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_skin_options_default(SinewSkinOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_preview_options_default(SinewPreviewOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_rig_start(SinewContext context, SinewMesh* mesh, SinewRigOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_skin_start(SinewContext context, SinewMesh* mesh, SinewSkinOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_transfer_start(SinewContext context, SinewMesh* source, SinewMesh* target, SinewSkinOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_check_start(SinewContext context, SinewMesh* mesh, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_preview_start(SinewContext context, SinewMesh* mesh, SinewPreviewOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_rig_file_start(SinewContext context, SinewFiles* files, SinewRigOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_skin_file_start(SinewContext context, SinewFiles* files, SinewSkinOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_check_file_start(SinewContext context, SinewFiles* files, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_preview_file_start(SinewContext context, SinewFiles* files, SinewPreviewOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_poll(SinewJob job, SinewProgress* progress);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_wait(SinewJob job, uint milliseconds);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_cancel(SinewJob job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_destroy(SinewJob job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_message(SinewJob job, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_rig_folder_start(SinewContext context, SinewFiles* files, SinewRigOptions* options, SinewFolderOptions* folder_options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_summary(SinewJob job, SinewSummary* summary);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_joints(SinewJob job, SinewJoint* joints, nuint capacity, nuint joint_size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_weights(SinewJob job, ushort* weight_joints, float* weights, nuint capacity);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_report(SinewJob job, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_warnings(SinewJob job, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_fallback(SinewJob job, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_pixels(SinewJob job, byte* pixels, nuint capacity);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_png(SinewJob job, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_humanoid_pose(SinewContext context, SinewJoint* joints, nuint count, uint up, uint forward, SinewHumanJoint* posed, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_options_default(SinewFaceOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_start(SinewContext context, SinewMesh* mesh, SinewFaceOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_file_start(SinewContext context, SinewFiles* files, SinewFaceOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_check_start(SinewContext context, SinewMesh* mesh, SinewFaceOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_preview_start(SinewContext context, SinewMesh* mesh, SinewFaceOptions* options, uint view, SinewPreviewOptions* picture, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_capture_start(SinewContext context, byte* bytes, nuint length, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_capture(SinewJob job, float* times, float* weights, float* turns, nuint capacity, nuint* frame_count);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_get_name(uint set, nuint index, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_find_shape(byte* name, int* index);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_mix(uint set, float* values, nuint count, float* shapes);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_face_summary(SinewJob job, SinewFaceSummary* summary);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_shapes(SinewJob job, SinewFaceShape* shapes, nuint capacity, nuint shape_size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_shape_offsets(SinewJob job, nuint shape, uint* vertices, float* positions, float* normals, nuint capacity);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_landmarks(SinewJob job, SinewLandmark* landmarks, nuint capacity, nuint landmark_size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_face_parts(SinewJob job, SinewFacePart* parts, nuint capacity, nuint part_size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_vertex_parts(SinewJob job, byte* parts, nuint capacity);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_lods_start(SinewContext context, SinewMesh* mesh, SinewSurface* surface, SinewLodOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_lods_file_start(SinewContext context, SinewFiles* files, SinewLodOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_open_start(SinewContext context, SinewMesh* mesh, SinewSurface* surface, SinewFaceOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_open_file_start(SinewContext context, SinewFiles* files, SinewFaceOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_face_find_sealed_start(SinewContext context, SinewMesh* mesh, SinewSurface* surface, SinewFaceOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_copy(SinewJob job, nuint index, SinewCopy* copy);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_bake_options_default(SinewBakeOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_untangle_options_default(SinewUntangleOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_bake_start(SinewContext context, SinewMesh* mesh, SinewBakeOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_untangle_start(SinewContext context, SinewMesh* mesh, SinewClip* clips, nuint clip_count, SinewUntangleOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_blob(SinewJob job, byte* buffer, nuint capacity, nuint* length);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_clip(SinewJob job, nuint clip, SinewTransform* poses, nuint capacity);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_follow_options_default(SinewFollowOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_retarget_start(SinewContext context, SinewMesh* mesh, SinewClip* clips, nuint clip_count, SinewRetargetOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_gaits_start(SinewContext context, SinewMesh* mesh, SinewGaitOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_follow_start(SinewContext context, SinewMesh* mesh, SinewVideo* video, SinewFollowOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_job_get_new_clip(SinewJob job, nuint index, SinewClip* clip);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_export_options_default(SinewExportOptions* options, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_export_file_start(SinewContext context, SinewFiles* files, SinewExportOptions* options, SinewJob* job);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_spring_from_vrm(SinewContext context, SinewVrmSpring* vrm, SinewSpring* spring);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_spring_to_vrm(SinewContext context, SinewSpring* spring, SinewVrmSpring* vrm);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_load(SinewContext context, byte* blob, nuint length, SinewCharacterOptions* options, SinewCharacter* character);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_destroy(SinewCharacter character);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_info(SinewCharacter character, SinewCharacterInfo* info);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_bones(SinewCharacter character, SinewBone* bones, nuint capacity, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_springs(SinewCharacter character, SinewSpring* springs, nuint capacity, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_colliders(SinewCharacter character, SinewCapsule* colliders, nuint capacity, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_capsules(SinewCharacter character, SinewCapsule* capsules, nuint capacity, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_limits(SinewCharacter character, SinewLimit* limits, nuint capacity, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_hulls(SinewCharacter character, SinewHull* hulls, nuint capacity, nuint size);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_character_get_hull_points(SinewCharacter character, float* points, nuint capacity);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_instance_create(SinewCharacter character, SinewInstance* instance);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_instance_destroy(SinewInstance instance);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_instance_reset(SinewInstance instance);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_step(SinewStep* step);

        [DllImport(LibraryName, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]
        public static extern SinewStatus sinew_step_batch(SinewStep* steps, nuint count);
    }
}
